package clients

import (
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

// A transactional producer. A message's body says how its transaction ends; checks get a commit.
type transactor struct {
	rocketmq.TransactionProducer
	f      *fixture
	checks chan *primitive.MessageExt
}

func TestOnlyCommittedMessageArrives(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	sender := f.transactor()

	sender.send("roll back")
	sent := sender.send("commit")

	arrived := f.read(queue, 1)[0]
	f.equal("message", []string{arrived.MsgId, string(arrived.Body)}, []string{sent.MsgID, "commit"})
}

func TestUndecidedTransactionIsCheckedWithAnotherProducer(t *testing.T) {
	f := setUp(t)
	queue := f.createQueue()
	survivor := f.transactor()
	survivor.send("roll back")
	sender := f.transactor()
	start := time.Now().Truncate(time.Millisecond)

	sent := sender.send("undecided")
	f.ok(sender.Shutdown())

	f.equal("body", string(f.read(queue, 1)[0].Body), "undecided")
	f.between("wait", time.Since(start), 6*time.Second, patience)
	f.equal("checks", len(survivor.checks), 1)
	check := <-survivor.checks
	f.equal("check", []string{check.Topic, check.TransactionId, string(check.Body)},
		[]string{f.topic, sent.MsgID, "undecided"})
}

func (f *fixture) transactor() *transactor {
	made := &transactor{f: f, checks: make(chan *primitive.MessageExt, 16)}
	var err error
	made.TransactionProducer, err = rocketmq.NewTransactionProducer(
		made, f.producerOptions(producer.WithGroupName(f.group))...)
	f.ok(err)
	f.ok(made.Start())
	f.Cleanup(func() { f.ok(made.Shutdown()) })
	return made
}

func (t *transactor) send(body string) *primitive.SendResult {
	t.f.Helper()
	result, err := t.SendMessageInTransaction(ctx, t.f.message(body))
	t.f.ok(err)
	t.f.equal("status", result.Status, primitive.SendOK)
	return result.SendResult
}

func (t *transactor) ExecuteLocalTransaction(
	message *primitive.Message,
) primitive.LocalTransactionState {
	switch string(message.Body) {
	case "commit":
		return primitive.CommitMessageState
	case "roll back":
		return primitive.RollbackMessageState
	}
	return primitive.UnkonwnState
}

func (t *transactor) CheckLocalTransaction(
	message *primitive.MessageExt,
) primitive.LocalTransactionState {
	t.checks <- message
	return primitive.CommitMessageState
}
