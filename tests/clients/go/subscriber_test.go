package clients

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
)

// How a subscriber differs from one that accepts every message of the test's topic.
type behaviour struct {
	tags  string
	sql   string // A condition, in place of tags.
	fails func(*primitive.MessageExt) bool
	// The delay level asked for after a failure: 0 leaves it to the server, -1 means no retry.
	retryLevel int
}

// One message, when it reached the listener, and how many came in the same call.
type delivery struct {
	*primitive.MessageExt
	at        time.Time
	batchSize int
}

// A push consumer that keeps what it is given.
type subscriber struct {
	rocketmq.PushConsumer
	behaviour
	f *fixture

	mutex      sync.Mutex
	deliveries []delivery
	share      int // How many of the topic's queues the last rebalance gave it.
}

func (f *fixture) subscribe(how behaviour, options ...consumer.Option) *subscriber {
	f.Helper()
	s := &subscriber{behaviour: how, f: f}
	options = append([]consumer.Option{consumer.WithStrategy(s.allocate)}, options...)
	var err error
	s.PushConsumer, err = rocketmq.NewPushConsumer(f.consumerOptions(options...)...)
	f.ok(err)
	selector := consumer.MessageSelector{Type: consumer.TAG, Expression: how.tags}
	if how.sql != "" {
		selector = consumer.MessageSelector{Type: consumer.SQL92, Expression: how.sql}
	}
	f.ok(s.Subscribe(f.topic, selector, s.consume))
	f.ok(s.Start())
	f.Cleanup(func() { f.ok(s.Shutdown()) })
	return s
}

// discoverRetryTopic finds the topic that RocketMQ makes only at the group's first heartbeat. The
// client would look again after 30 s; a second Start makes it look now.
func (s *subscriber) discoverRetryTopic() *subscriber {
	s.f.Helper()
	s.f.awaitRoute("%RETRY%" + s.f.group)
	s.f.ok(s.Start())
	return s
}

// awaitDeliveries waits for at least `count` and returns all there are, in order of arrival.
func (s *subscriber) awaitDeliveries(count int) []delivery {
	s.f.Helper()
	s.f.until(fmt.Sprint(count, " messages arrive"), patience, func() bool {
		return len(s.received()) >= count
	})
	return s.received()
}

func (s *subscriber) awaitBodies(count int) (texts []string) {
	s.f.Helper()
	for _, each := range s.awaitDeliveries(count) {
		texts = append(texts, string(each.Body))
	}
	return texts
}

// awaitExactly waits for these bodies, in any order, and fails if others have come with them.
func (s *subscriber) awaitExactly(expected []string) {
	s.f.Helper()
	s.f.equal("bodies", sorted(s.awaitBodies(len(expected))), sorted(expected))
}

// awaitCaughtUp waits until the client has noted all that it has pulled as consumed.
func (s *subscriber) awaitCaughtUp() {
	s.f.Helper()
	s.f.until("the consumer has caught up", patience, func() bool {
		lag, known := s.GetOffsetDiffMap()[s.f.topic]
		return known && lag == 0
	})
}

// awaitShare fails unless the server prompts a rebalance that gives this member `queues` queues.
func (s *subscriber) awaitShare(queues int) {
	s.f.Helper()
	s.f.until(fmt.Sprint("the member has ", queues, " queues"), promptly, func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return s.share == queues
	})
}

func (s *subscriber) received() []delivery {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return append([]delivery{}, s.deliveries...)
}

func (s *subscriber) allocate(
	group, member string, queues []*primitive.MessageQueue, members []string,
) []*primitive.MessageQueue {
	share := consumer.AllocateByAveragely(group, member, queues, members)
	if len(queues) > 0 && queues[0].Topic == s.f.topic {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.share = len(share)
	}
	return share
}

func (s *subscriber) consume(
	call context.Context, batch ...*primitive.MessageExt,
) (consumer.ConsumeResult, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	failed := false
	for _, message := range batch {
		s.deliveries = append(s.deliveries, delivery{message, time.Now(), len(batch)})
		failed = failed || s.fails != nil && s.fails(message)
	}
	if !failed {
		return consumer.ConsumeSuccess, nil
	}
	if orderly, is := primitive.GetOrderlyCtx(call); is {
		orderly.SuspendCurrentQueueTimeMillis = 50
		return consumer.SuspendCurrentQueueAMoment, nil
	}
	concurrent, _ := primitive.GetConcurrentlyCtx(call)
	concurrent.DelayLevelWhenNextConsume = s.retryLevel
	return consumer.ConsumeRetryLater, nil
}
