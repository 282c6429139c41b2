package clients

import (
	"testing"

	"github.com/apache/rocketmq-client-go/v2/consumer"
)

func TestEveryGroupGetsEveryMessage(t *testing.T) {
	f := setUp(t)
	f.createTopic(4)
	billing := f.subscribe(behaviour{})
	shipping := f.subscribe(behaviour{}, consumer.WithGroupName(unique("shipping")))

	f.sendEach(numbered("order", 40))

	billing.awaitExactly(numbered("order", 40))
	shipping.awaitExactly(numbered("order", 40))
}

func TestSubscriberGetsOnlyItsTags(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(behaviour{tags: "Aa || paid"})

	// "Aa" and "BB" have the same hash.
	for _, tag := range []string{"BB", "Aa", "other", "paid"} {
		f.send(f.message("untagged"))
		f.send(f.message(tag).WithTag(tag))
	}

	subscriber.awaitExactly([]string{"Aa", "paid"})
}

// This client never unregisters: the server learns of its leaving from the closed connection.
func TestMembersShareQueuesPromptlyOnJoinAndDisconnect(t *testing.T) {
	f := setUp(t)
	f.createTopic(4)
	first := f.subscribe(behaviour{})
	first.awaitShare(4)

	second := f.subscribe(behaviour{})
	first.awaitShare(2)
	second.awaitShare(2)
	f.sendEach(numbered("shared", 8))
	received := append(first.awaitBodies(4), second.awaitBodies(4)...)
	f.equal("received", sorted(received), numbered("shared", 8))

	f.ok(second.Shutdown())
	first.awaitShare(4)
}

func TestBroadcastReachesEveryMember(t *testing.T) {
	f := setUp(t)
	f.createTopic(4)
	first := f.subscribe(behaviour{}, consumer.WithConsumerModel(consumer.BroadCasting))
	second := f.subscribe(behaviour{}, consumer.WithConsumerModel(consumer.BroadCasting))

	f.sendEach(numbered("price", 12))

	first.awaitExactly(numbered("price", 12))
	second.awaitExactly(numbered("price", 12))
}

func TestBacklogIsConsumedInBatches(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("order", 24))
	f.read(queue, 24)

	subscriber := f.subscribe(behaviour{}, consumer.WithConsumeMessageBatchMaxSize(8))

	subscriber.awaitExactly(numbered("order", 24))
	for _, each := range subscriber.received() {
		f.equal("batch size", each.batchSize, 8)
	}
}

func TestRestartedConsumerResumesAtItsStoredOffset(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("before", 5))
	first := f.subscribe(behaviour{})
	first.awaitExactly(numbered("before", 5))
	first.awaitCaughtUp()
	f.ok(first.Shutdown())
	f.awaitStoredOffset(queue, 5)

	f.sendEach(numbered("after", 3))

	f.subscribe(behaviour{}).awaitExactly(numbered("after", 3))
}

func TestYoungTopicIsReplayedWhateverThePolicy(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.sendEach(numbered("old", 3))
	f.read(queue, 3)

	subscriber := f.subscribe(behaviour{}, consumer.WithConsumeFromWhere(consumer.ConsumeFromLastOffset))

	subscriber.awaitExactly(numbered("old", 3))
}

// This client labels the condition in its pulls as tags. Only its heartbeats have the true type.
func TestSubscriberGetsOnlyWhatItsConditionSelects(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(behaviour{sql: "price > 10 AND TAGS = 'red'"})

	f.send(with(f.message("cheap").WithTag("red"), "price", 9))
	f.send(with(f.message("blue").WithTag("blue"), "price", 11))
	f.send(f.message("priceless").WithTag("red"))
	f.send(with(f.message("wanted").WithTag("red"), "price", 100))

	subscriber.awaitExactly([]string{"wanted"})
}
