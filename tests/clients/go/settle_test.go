//go:build settle

// Promises that Settle makes and RocketMQ does not. Each test says what RocketMQ does instead.

package clients

import (
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2/consumer"
)

// RocketMQ has no route until the first send, and without one this client refuses to start.
func TestConsumerMayStartBeforeItsTopicExists(t *testing.T) {
	f := setUp(t)
	subscriber := f.subscribe(behaviour{}, consumer.WithConsumeFromWhere(consumer.ConsumeFromLastOffset))

	f.sendEach(numbered("order", 8))

	subscriber.awaitExactly(numbered("order", 8))
}

// RocketMQ has no route to the retry topic when a new group first asks, and it asks every 30 s.
func TestNewGroupsFirstRetryIsOnTime(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(failing(1, oneSecondLevel))

	f.send(f.message("order"))

	attempts := subscriber.awaitDeliveries(2)
	f.between("wait", waited(attempts[0].at.UnixMilli(), attempts[1]), time.Second, promptly)
}

// RocketMQ compares Java's hash of the tag with this client's, and beyond ASCII they differ.
func TestSubscriberGetsTagsBeyondAscii(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(behaviour{tags: "已付款"})

	f.send(f.message("unpaid").WithTag("未付款"))
	f.send(f.message("paid").WithTag("已付款"))

	subscriber.awaitExactly([]string{"paid"})
}

// RocketMQ has no setting that stops a new group from replaying a young topic.
func TestStartPoliciesApplyWhenReplayIsOff(t *testing.T) {
	t.Parallel()
	strict, err := startServer("--new-groups-replay-mib", "0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(strict.kill)
	f := connect(t, strict)
	f.createQueue()
	f.send(f.message("old"))
	// The policy's time is in whole seconds.
	second := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(second))
	f.send(f.message("recent"))
	from := func(policy consumer.ConsumeFromWhere) *subscriber {
		return f.subscribe(behaviour{}, consumer.WithGroupName(unique("group")),
			consumer.WithConsumeFromWhere(policy),
			consumer.WithConsumeTimestamp(second.UTC().Format("20060102150405")))
	}

	from(consumer.ConsumeFromFirstOffset).awaitExactly([]string{"old", "recent"})
	from(consumer.ConsumeFromTimestamp).awaitExactly([]string{"recent"})

	// Nothing shows when this one has looked for the end, so keep sending until it has.
	last := from(consumer.ConsumeFromLastOffset)
	f.until("a message arrives", patience, func() bool {
		f.send(f.message("new"))
		return len(last.received()) > 0
	})
	for _, each := range last.received() {
		f.equal("body", string(each.Body), "new")
	}
}
