package clients

import (
	"strings"
	"testing"

	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

func TestSendAndConsumptionLeaveTraces(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	config := &primitive.TraceConfig{NamesrvAddrs: f.server.nameServers()}
	f.subscribe(behaviour{}, consumer.WithTrace(config))
	f.producer = f.newProducer(producer.WithTrace(config))

	sent := f.send(f.message("order"))

	f.topic, f.group = "RMQ_SYS_TRACE_TOPIC", unique("auditors")
	auditor := f.subscribe(behaviour{})
	var steps []string
	f.until("three steps are traced", patience, func() bool {
		steps = tracedSteps(auditor.received(), sent.MsgID)
		return len(steps) >= 3
	})
	f.equal("steps", sorted(steps), []string{"Pub", "SubAfter", "SubBefore"})
}

// A trace message holds records ended by byte 2, whose fields end with byte 1.
func tracedSteps(traces []delivery, id string) (steps []string) {
	for _, trace := range traces {
		for _, record := range strings.Split(string(trace.Body), "\x02") {
			if step, fields, _ := strings.Cut(record, "\x01"); strings.Contains(fields, id) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}
