package clients

import (
	"testing"

	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

func TestMessagesWithOneKeyArriveInTheOrderSent(t *testing.T) {
	f := setUp(t)
	f.createTopic(4)
	f.producer = f.newProducer(producer.WithQueueSelector(producer.NewHashQueueSelector()))
	subscriber := f.subscribe(behaviour{}, consumer.WithConsumerOrder(true))
	keys := numbered("order", 5)

	for _, step := range numbered("step", 10) {
		for _, key := range keys {
			f.send(f.message(step).WithShardingKey(key))
		}
	}

	steps := map[string][]string{}
	for _, each := range subscriber.awaitDeliveries(50) {
		steps[each.GetShardingKey()] = append(steps[each.GetShardingKey()], string(each.Body))
	}
	for _, key := range keys {
		f.equal(key, steps[key], numbered("step", 10))
	}
}

func TestLockedQueueHasOneReaderUntilItIsReleased(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	claim := func(
		_, _ string, queues []*primitive.MessageQueue, _ []string,
	) []*primitive.MessageQueue {
		if len(queues) == 0 || queues[0].Topic != f.topic {
			return nil
		}
		return queues
	}
	claiming := []consumer.Option{consumer.WithConsumerOrder(true), consumer.WithStrategy(claim)}
	holder := f.subscribe(behaviour{}, claiming...)
	f.send(f.message("first"))
	holder.awaitExactly([]string{"first"})

	rival := f.subscribe(behaviour{}, claiming...)
	f.send(f.message("held"))
	holder.awaitExactly([]string{"first", "held"})
	// The client stores offsets 10 s after its start, which is time enough for the rival to try.
	f.awaitStoredOffset(queue, 2)
	f.equal("the rival's messages", len(rival.received()), 0)

	f.ok(holder.Shutdown())
	f.send(f.message("released"))
	rival.awaitExactly([]string{"released"})
}

func TestFailingMessageHoldsUpItsQueueUntilItIsDeadLettered(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	isPoison := func(message *primitive.MessageExt) bool { return string(message.Body) == "poison" }
	subscriber := f.subscribe(behaviour{fails: isPoison},
		consumer.WithConsumerOrder(true), consumer.WithMaxReconsumeTimes(1))

	f.sendEach([]string{"poison", "next"})

	// In order, this client makes one more retry than it is allowed.
	f.equal("bodies", subscriber.awaitBodies(4), []string{"poison", "poison", "poison", "next"})
	f.equal("dead letter", string(f.awaitDeadLetter().Body), "poison")
}
