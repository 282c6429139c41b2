package clients

import (
	"context"
	"fmt"
	"reflect"
	"sort"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/admin"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

const (
	// Long enough for a loaded machine. Only a failing test waits this long.
	patience = 40 * time.Second
	// Shorter than the 20 s timers that the client falls back on, for a pull and for a rebalance.
	promptly = 10 * time.Second
)

var (
	ctx   = context.Background()
	names atomic.Int32
)

// One test's clients, which end with it, and a topic and group that do not exist yet. Each client
// has its own id and connections, as if it were a process. Each is given a name server: without
// one it would look for a list of them on the web.
type fixture struct {
	*testing.T
	server   *server
	topic    string
	group    string
	admin    admin.Admin
	producer rocketmq.Producer
}

// setUp makes the test parallel, and gives it clients of the shared server.
func setUp(t *testing.T) *fixture {
	t.Parallel()
	return connect(t, shared)
}

func connect(t *testing.T, to *server) *fixture {
	f := &fixture{T: t, server: to, topic: unique("topic"), group: unique("group")}
	var err error
	f.admin, err = admin.NewAdmin(
		admin.WithResolver(primitive.NewPassthroughResolver(to.nameServers())))
	f.ok(err)
	t.Cleanup(func() { f.ok(f.admin.Close()) })
	f.producer = f.newProducer()
	return f
}

// producerOptions are those of a producer that never resends, which would hide a refusal.
func (f *fixture) producerOptions(more ...producer.Option) []producer.Option {
	return append([]producer.Option{
		producer.WithNameServer(f.server.nameServers()),
		producer.WithInstanceName(unique("client")),
		producer.WithGroupName(unique("producers")),
		producer.WithSendMsgTimeout(20 * time.Second),
		producer.WithRetry(0),
	}, more...)
}

// newProducer starts a producer. A server hears of it only by its heartbeats, 1 s after the start
// and then every 30 s, and only once it has sent something.
func (f *fixture) newProducer(options ...producer.Option) rocketmq.Producer {
	made, err := rocketmq.NewProducer(f.producerOptions(options...)...)
	f.ok(err)
	f.ok(made.Start())
	f.Cleanup(func() { f.ok(made.Shutdown()) })
	return made
}

// consumerOptions are those of a clustered consumer that starts at the first offset, then `more`.
func (f *fixture) consumerOptions(more ...consumer.Option) []consumer.Option {
	return append([]consumer.Option{
		consumer.WithNameServer(f.server.nameServers()),
		consumer.WithInstance(unique("client")),
		consumer.WithGroupName(f.group),
		consumer.WithConsumeFromWhere(consumer.ConsumeFromFirstOffset),
	}, more...)
}

// poller starts a pull consumer, which fetches from its share of the queues in the background.
func (f *fixture) poller(topic, tags string, options ...consumer.Option) rocketmq.PullConsumer {
	made, err := rocketmq.NewPullConsumer(f.consumerOptions(options...)...)
	f.ok(err)
	f.ok(made.Subscribe(topic, consumer.MessageSelector{Type: consumer.TAG, Expression: tags}))
	f.ok(made.Start())
	f.Cleanup(func() { f.ok(made.Shutdown()) })
	return made
}

// puller starts a pull consumer that takes no share, so it pulls only when told to.
func (f *fixture) puller(group, topic, tags string) rocketmq.PullConsumer {
	return f.poller(topic, tags,
		consumer.WithGroupName(group), consumer.WithStrategy(consumer.AllocateByConfig(nil)))
}

// createTopic creates the test's topic and returns its queues.
func (f *fixture) createTopic(count int) []*primitive.MessageQueue {
	f.Helper()
	f.ok(f.admin.CreateTopic(ctx,
		admin.WithTopicCreate(f.topic), admin.WithBrokerAddrCreate(f.server.broker()),
		admin.WithReadQueueNums(count), admin.WithWriteQueueNums(count)))
	queues := f.awaitRoute(f.topic)
	f.equal("queues", len(queues), count)
	return queues
}

// createQueue creates the test's topic with one queue, and returns that queue.
func (f *fixture) createQueue() *primitive.MessageQueue {
	f.Helper()
	return f.createTopic(1)[0]
}

func (f *fixture) awaitRoute(topic string) (queues []*primitive.MessageQueue) {
	f.Helper()
	f.until("the name server lists "+topic, patience, func() bool {
		queues, _ = f.admin.FetchPublishMessageQueues(ctx, topic)
		return len(queues) > 0
	})
	return queues
}

func (f *fixture) message(body string) *primitive.Message {
	return primitive.NewMessage(f.topic, []byte(body))
}

// with returns the message, with one more property.
func with(message *primitive.Message, property string, value any) *primitive.Message {
	message.WithProperty(property, fmt.Sprint(value))
	return message
}

// send sends one message, or a batch, and insists on SendOK.
func (f *fixture) send(messages ...*primitive.Message) *primitive.SendResult {
	f.Helper()
	result, err := f.producer.SendSync(ctx, messages...)
	f.ok(err)
	f.equal("status", result.Status, primitive.SendOK)
	return result
}

// sendEach sends one message for each body, to the topic's queues in turn.
func (f *fixture) sendEach(bodies []string) {
	f.Helper()
	for _, body := range bodies {
		f.send(f.message(body))
	}
}

// read pulls until it has `count` messages, and fails if the queue has more.
func (f *fixture) read(queue *primitive.MessageQueue, count int) []*primitive.MessageExt {
	f.Helper()
	reader := f.puller(unique("readers"), queue.Topic, "*")
	var messages []*primitive.MessageExt
	var result *primitive.PullResult
	f.until(fmt.Sprint(queue, " has ", count, " messages"), patience, func() bool {
		result = f.pull(reader, queue, int64(len(messages)), 32)
		messages = append(messages, result.GetMessageExts()...)
		return len(messages) >= count
	})
	f.equal("max offset", result.MaxOffset, int64(count))
	return messages
}

func (f *fixture) pull(
	by rocketmq.PullConsumer, queue *primitive.MessageQueue, offset int64, count int,
) *primitive.PullResult {
	f.Helper()
	own := *queue // The client writes to it.
	result, err := by.PullFrom(ctx, &own, offset, count)
	f.ok(err)
	return result
}

// awaitStoredOffset waits until the server tells a member of the group to resume at `offset`.
// It joins the group to ask, so the members rebalance.
func (f *fixture) awaitStoredOffset(queue *primitive.MessageQueue, offset int64) {
	f.Helper()
	f.until(fmt.Sprint("the stored offset is ", offset), patience, func() bool {
		// A consumer asks only once.
		member := f.puller(f.group, queue.Topic, "*")
		stored, err := member.CurrentOffset(queue)
		f.ok(err)
		f.ok(member.Shutdown())
		if stored != offset {
			time.Sleep(500 * time.Millisecond)
		}
		return stored == offset
	})
}

// until polls for what a server does in its own time.
func (f *fixture) until(what string, limit time.Duration, condition func() bool) {
	f.Helper()
	for deadline := time.Now().Add(limit); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("after %v: expected that %s", limit, what)
		}
	}
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("%s: got %v (%[2]T), want %v (%[3]T)", what, got, want)
	}
}

// between requires that least <= got < limit.
func (f *fixture) between(what string, got, least, limit time.Duration) {
	f.Helper()
	if got < least || got >= limit {
		f.Fatalf("%s: got %v, want from %v to %v", what, got, least, limit)
	}
}

func unique(prefix string) string {
	return fmt.Sprint(prefix, "-", names.Add(1))
}

// numbered returns "prefix-0", "prefix-1" and so on.
func numbered(prefix string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprint(prefix, "-", i)
	}
	return texts
}

func bodies(messages []*primitive.MessageExt) []string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = string(message.Body)
	}
	return texts
}

func sorted(texts []string) []string {
	result := append([]string{}, texts...)
	sort.Strings(result)
	return result
}
