package clients

import (
	"testing"

	"github.com/apache/rocketmq-client-go/v2/admin"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

func TestSameNamesInTwoNamespacesStayApart(t *testing.T) {
	f := setUp(t)
	subscribers := map[string]*subscriber{}

	for _, namespace := range []string{"east", "west"} {
		f.producer = f.newProducer(producer.WithNamespace(namespace))
		f.send(f.message(namespace))
		f.awaitRoute(namespace + "%" + f.topic)
		subscribers[namespace] = f.subscribe(behaviour{}, consumer.WithNamespace(namespace))
	}

	for namespace, subscriber := range subscribers {
		subscriber.awaitExactly([]string{namespace})
	}
}

func TestDeletedTopicLeavesTheListAndItsMessagesGo(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.send(f.message("deleted"))
	f.read(queue, 1)
	f.equal("listed", f.isListed(), true)

	f.ok(f.admin.DeleteTopic(ctx, admin.WithTopicDelete(f.topic),
		admin.WithBrokerAddrDelete(f.server.broker()), admin.WithNameSrvAddr(f.server.nameServers())))

	f.equal("listed", f.isListed(), false)
	f.createQueue()
	f.send(f.message("new"))
	f.equal("body", string(f.read(queue, 1)[0].Body), "new")
}

func (f *fixture) isListed() bool {
	f.Helper()
	list, err := f.admin.FetchAllTopicList(ctx)
	f.ok(err)
	for _, topic := range list.TopicList {
		if topic == f.topic {
			return true
		}
	}
	return false
}
