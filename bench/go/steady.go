package main

import (
	"fmt"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

// sendSteadily sends one message after another with the producer's default settings, whatever
// fails, and prints a line for each acknowledgement.
func sendSteadily() figures {
	client := must(rocketmq.NewProducer(producer.WithNsResolver(resolver()),
		producer.WithGroupName(group)))
	check(client.Start())
	for began := time.Now(); time.Since(began) < runLength(); time.Sleep(10 * time.Millisecond) {
		result, err := client.SendSync(ctx, primitive.NewMessage(*topic, []byte(body(0))))
		if err == nil && result.Status == primitive.SendOK {
			fmt.Println("acknowledged")
		}
	}
	return figures{}
}
