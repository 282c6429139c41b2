package clients

import (
	"testing"

	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
)

func TestRequestGetsItsReply(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	responder := f.subscribe(behaviour{})
	requester := f.newProducer()
	var received *primitive.Message
	done := make(chan error, 1)
	go func() {
		var err error
		received, err = requester.Request(ctx, patience, f.message("ping"))
		done <- err
	}()

	reply, err := consumer.CreateReplyMessage(responder.awaitDeliveries(1)[0].MessageExt, nil)
	f.ok(err)
	reply.Body = []byte("pong") // CreateReplyMessage takes its argument for properties.
	// A reply is refused until the requester's first heartbeat.
	f.until("the reply is accepted", patience, func() bool {
		_, err := f.producer.SendSync(ctx, reply)
		return err == nil
	})

	f.ok(<-done)
	f.equal("reply", string(received.Body), "pong")
}
