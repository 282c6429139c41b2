package clients

import (
	"context"
	"strings"
	"testing"

	"github.com/apache/rocketmq-client-go/v2/primitive"
)

func TestSyncSendsTakeConsecutiveOffsets(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()

	for i, body := range numbered("order", 3) {
		f.equal("offset", f.send(f.message(body)).QueueOffset, int64(i))
	}

	f.equal("stored", bodies(f.read(queue, 3)), numbered("order", 3))
}

func TestAsyncSendsAreStoredWhereTheirCallbacksSay(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	type outcome struct {
		body   string
		result *primitive.SendResult
		err    error
	}
	outcomes := make(chan outcome, 100)

	for _, body := range numbered("order", cap(outcomes)) {
		body := body
		f.ok(f.producer.SendAsync(ctx, func(_ context.Context, result *primitive.SendResult, err error) {
			outcomes <- outcome{body, result, err}
		}, f.message(body)))
	}

	stored := bodies(f.read(queue, cap(outcomes)))
	for range stored {
		sent := <-outcomes
		f.ok(sent.err)
		f.equal("status", sent.result.Status, primitive.SendOK)
		f.equal("body", stored[sent.result.QueueOffset], sent.body)
	}
}

func TestOneWaySendsAreStored(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()

	for _, body := range numbered("click", 10) {
		f.ok(f.producer.SendOneWay(ctx, f.message(body)))
	}

	f.equal("stored", sorted(bodies(f.read(queue, 10))), numbered("click", 10))
}

func TestBatchBecomesSeparateMessagesAtConsecutiveOffsets(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	f.send(f.message("before"))

	sent := f.send(f.message("a").WithTag("red"), f.message("b").WithTag("blue"))

	f.equal("first offset", sent.QueueOffset, int64(1))
	stored := f.read(queue, 3)
	f.equal("stored", bodies(stored), []string{"before", "a", "b"})
	f.equal("tags", stored[1].GetTags()+" "+stored[2].GetTags(), "red blue")
	f.equal("ids", stored[1].OffsetMsgId+","+stored[2].OffsetMsgId, sent.OffsetMsgID)
}

func TestMessageKeepsItsIdsTagKeysFlagAndProperties(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	message := f.message("paid").WithTag("已付款").WithKeys([]string{"order-17", "customer-4"})
	message.Flag = -42
	properties := map[string]string{"city": "Zürich 北京 🚀", "json": "{\"a\":\"<b\\c>\"}\n\t"}
	for name, value := range properties {
		message.WithProperty(name, value)
	}

	sent := f.send(message)

	stored := f.read(queue, 1)[0]
	f.equal("id", stored.MsgId, sent.MsgID)
	f.equal("offset id", stored.OffsetMsgId, sent.OffsetMsgID)
	f.equal("store host", stored.StoreHost, f.server.broker())
	f.equal("topic", stored.Topic, f.topic)
	f.equal("tag", stored.GetTags(), "已付款")
	f.equal("keys", strings.Fields(stored.GetKeys()), []string{"order-17", "customer-4"})
	f.equal("flag", stored.Flag, int32(-42))
	for name, value := range properties {
		f.equal(name, stored.GetProperty(name), value)
	}
}

func TestCompressedBodyIsStoredCompressedAndReadWhole(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	text := strings.Repeat("all work and no play ", 5000)

	f.send(f.message(text))

	stored := f.read(queue, 1)[0]
	f.equal("the body is whole", string(stored.Body) == text, true)
	f.equal("it is stored small", int(stored.StoreSize) < len(text)/10, true)
}

func TestFirstSendCreatesTheTopicWithFourQueues(t *testing.T) {
	f := setUp(t)

	f.send(f.message("first"))

	f.equal("queues", len(f.awaitRoute(f.topic)), 4)
	f.subscribe(behaviour{}).awaitExactly([]string{"first"})
}
