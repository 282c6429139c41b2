package main

import (
	"bufio"
	"bytes"
	"fmt"
	"log"
	"net"
	"strconv"
)

const deleteIfOurs = `if redis.call("get", KEYS[1]) == ARGV[1] then
  return redis.call("del", KEYS[1]) end return 0`

// A redisLock is SET NX, and a script that deletes only the holder's own value.
type redisLock struct {
	connection   net.Conn
	replies      *bufio.Reader
	request      bytes.Buffer
	name, secret string
	scriptDigest string
}

func newRedisLock(name string) lock {
	connection := must(net.Dial("tcp", *address))
	l := &redisLock{
		connection: connection,
		replies:    bufio.NewReader(connection),
		name:       name,
		secret:     connection.LocalAddr().String(),
	}
	for setting, wanted := range map[string]string{"appendonly": "yes", "appendfsync": "always"} {
		l.call("CONFIG", "GET", setting)
		if _, value := l.reply(), l.reply(); value != wanted {
			log.Fatalf("Redis has %s %s", setting, value)
		}
	}
	l.scriptDigest = l.call("SCRIPT", "LOAD", deleteIfOurs)
	return l
}

func (l *redisLock) acquire() (int64, bool) {
	term := strconv.FormatInt(lockTerm.Milliseconds(), 10)
	return 0, l.call("SET", l.name, l.secret, "NX", "PX", term) == "+OK"
}

func (l *redisLock) release() {
	if reply := l.call("EVALSHA", l.scriptDigest, "1", l.name, l.secret); reply != ":1" {
		log.Fatalf("a release was refused: %s", reply)
	}
}

func (l *redisLock) call(words ...string) string {
	fmt.Fprintf(&l.request, "*%d\r\n", len(words))
	for _, word := range words {
		l.request.WriteString("$" + strconv.Itoa(len(word)) + "\r\n" + word + "\r\n")
	}
	must(l.request.WriteTo(l.connection))
	return l.reply()
}

// reply gives a line, or the string that the line announces.
func (l *redisLock) reply() string {
	line := string(bytes.TrimSpace(must(l.replies.ReadSlice('\n'))))
	if line[0] == '$' && line != "$-1" {
		return string(bytes.TrimSpace(must(l.replies.ReadSlice('\n'))))
	}
	return line
}
