package clients

import (
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
)

func TestPullReturnsTheRangeAskedFor(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("order", 6))
	f.read(queue, 6)

	result := f.pull(f.puller(f.group, f.topic, "*"), queue, 2, 3)

	f.equal("bodies", bodies(result.GetMessageExts()), []string{"order-2", "order-3", "order-4"})
	f.equal("min, next and max offset",
		[]int64{result.MinOffset, result.NextBeginOffset, result.MaxOffset}, []int64{0, 5, 6})
}

func TestPullPastTheEndIsPointedBackToIt(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("order", 2))
	f.read(queue, 2)

	result := f.pull(f.puller(f.group, f.topic, "*"), queue, 9, 32)

	f.equal("status", result.Status, primitive.PullOffsetIllegal)
	f.equal("next offset", result.NextBeginOffset, int64(2))
}

func TestHeldPullWakesWhenMessageArrives(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	puller := f.puller(f.group, f.topic, "*")
	var result *primitive.PullResult
	answered := make(chan error, 1)
	go func() {
		var err error
		result, err = puller.PullFrom(ctx, queue, 0, 32)
		answered <- err
	}()
	select {
	case err := <-answered:
		f.Fatalf("the pull was not held: %v, %v", result, err)
	case <-time.After(500 * time.Millisecond):
	}

	f.send(f.message("wake up"))

	f.until("the pull is answered", promptly, func() bool { return len(answered) > 0 })
	f.ok(<-answered)
	f.equal("bodies", bodies(result.GetMessageExts()), []string{"wake up"})
}

func TestOffsetIsFoundByTime(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("old", 3))
	time.Sleep(5 * time.Millisecond) // Store times are in milliseconds.
	f.sendEach(numbered("new", 2))
	stored := f.read(queue, 5)

	offset, err := f.puller(f.group, f.topic, "*").OffsetForTimestamp(queue, stored[3].StoreTimestamp)

	f.ok(err)
	f.equal("offset", offset, int64(3))
}

// Unless given a batch size, this consumer asks for 0 messages, and relies on getting one.
func TestPollerGetsItsTagFromEveryQueue(t *testing.T) {
	f := setUp(t)
	f.createTopic(4)
	poller := f.poller(f.topic, "paid")

	f.send(f.message("other").WithTag("unpaid"))
	for _, body := range numbered("order", 8) {
		f.send(f.message(body).WithTag("paid"))
	}

	f.equal("polled", sorted(f.poll(poller, 8)), numbered("order", 8))
}

func TestNextPollerResumesAfterWhatWasAcknowledged(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("before", 3))
	first := f.poller(f.topic, "*", consumer.WithPullBatchSize(32))
	f.poll(first, 3)
	f.ok(first.Shutdown())
	f.awaitStoredOffset(queue, 3)

	f.sendEach(numbered("after", 3))

	next := f.poller(f.topic, "*", consumer.WithPullBatchSize(32))
	f.equal("polled", f.poll(next, 3), numbered("after", 3))
}

// poll takes and acknowledges at least `count` messages, and returns their bodies.
func (f *fixture) poll(poller rocketmq.PullConsumer, count int) (polled []string) {
	f.Helper()
	for len(polled) < count {
		batch, err := poller.Poll(ctx, patience)
		f.ok(err)
		polled = append(polled, bodies(batch.GetMsgList())...)
		poller.ACK(ctx, batch, consumer.ConsumeSuccess)
	}
	return polled
}
