package main

import (
	"io"
	"log"
	"net/http"
	"strings"
	"time"
)

const rowsInOnePoll = 100

func pollAndSend() figures {
	send := newSender()
	sent, elapsed := poll(func(body string) { send(body) })
	arrivals := newTally(*rows)
	consumeInto(arrivals)
	arrivals.awaitExactly(sent)
	return throughput(sent, elapsed)
}

func pollAndPost() figures {
	arrivals := newTally(*rows)
	url := serveInto(arrivals)
	sent, elapsed := poll(func(body string) {
		response := must(http.Post(url, "text/plain", strings.NewReader(body)))
		defer response.Body.Close()
		if reply := must(io.ReadAll(response.Body)); string(reply) != "success" {
			log.Fatalf("the endpoint said %q", reply)
		}
	})
	arrivals.awaitExactly(sent)
	return throughput(sent, elapsed)
}

// poll is the loop that teams write by hand, at its best: it has an index and prepared statements,
// and never sleeps. It fills a table, and works on that until the time or the rows run out.
func poll(deliver func(body string)) (sent int, elapsed time.Duration) {
	db := openDatabase()
	must(db.Exec("CREATE TABLE message (id INTEGER PRIMARY KEY, status INTEGER, body TEXT)"))
	must(db.Exec("CREATE INDEX message_status ON message (status, id)"))
	db.fill("message", "id, status, body", "number, 0", *rows)
	if db.scheme == "postgres" {
		must(db.Exec("ANALYZE message"))
	}
	pending := db.prepare("SELECT id, body FROM message WHERE status = 0 ORDER BY id LIMIT $1")
	mark := db.prepare("UPDATE message SET status = 1 WHERE id = $1")

	type row struct {
		id   int
		body string
	}
	began := time.Now()
	for sent < *rows && time.Since(began) < runLength() {
		var batch []row
		found := must(pending.Query(rowsInOnePoll))
		for found.Next() {
			var next row
			check(found.Scan(&next.id, &next.body))
			batch = append(batch, next)
		}
		check(found.Err())
		for _, next := range batch {
			deliver(next.body)
			must(mark.Exec(next.id))
		}
		sent += len(batch)
	}
	return sent, time.Since(began)
}
