package once

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// TryLock needs a secret that is random, and new each time.
func TryLock(ctx context.Context, r *redis.Client, name, secret string, ttl time.Duration) (bool, error) {
	return r.SetNX(ctx, name, secret, ttl).Result()
}

// Unlock never frees the lock of whoever took it after ours ran out, as a plain DEL would.
func Unlock(ctx context.Context, r *redis.Client, name, secret string) (bool, error) {
	return r.Eval(ctx, `if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
		return redis.call('DEL', KEYS[1])`, []string{name}, secret).Bool()
}
