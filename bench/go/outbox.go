package main

import (
	"database/sql"
	"errors"
	"log"
	"sort"
	"time"
)

func fillOutbox() figures {
	openDatabase().fill("settle_outbox", "topic, body", "'"+*topic+"'", *rows)
	return figures{}
}

// clearOutbox, like every job, leaves its connection open. On closing it, SQLite would delete its
// log, and the next run's commits would pay for growing a new one.
func clearOutbox() figures {
	must(openDatabase().Exec("DELETE FROM settle_outbox"))
	return figures{}
}

// awaitEmptyOutbox gives the time of day at which it was. Asking for the newest row costs the
// database next to nothing while that row is there.
func awaitEmptyOutbox() figures {
	newest := openDatabase().prepare("SELECT id FROM settle_outbox ORDER BY id DESC LIMIT 1")
	for began := time.Now(); time.Since(began) < 20*patience; time.Sleep(20 * time.Millisecond) {
		asked := time.Now()
		err := newest.QueryRow().Scan(new(int64))
		if errors.Is(err, sql.ErrNoRows) {
			return figures{"emptied_at": float64(asked.UnixMicro()) / 1e6}
		}
		check(err)
	}
	log.Fatal("the outbox was not drained")
	return nil
}

// A payer debits an account and writes an outbox row, in one transaction for each payment.
type payer struct {
	db            database
	debit, insert *sql.Stmt
	commitsSent   []time.Time // By number.
}

func newPayer() *payer {
	db := openDatabase()
	must(db.Exec("DROP TABLE IF EXISTS account"))
	must(db.Exec("CREATE TABLE account (id INTEGER PRIMARY KEY, balance INTEGER NOT NULL)"))
	must(db.Exec("INSERT INTO account VALUES (1, 0)"))
	return &payer{
		db:     db,
		debit:  db.prepare("UPDATE account SET balance = balance - 1 WHERE id = 1"),
		insert: db.prepare("INSERT INTO settle_outbox (topic, body) VALUES ($1, $2)"),
	}
}

// pay makes that many payments at the chosen rate, and gives their mean length in milliseconds.
func (p *payer) pay(payments int) float64 {
	interval := time.Second / time.Duration(*rate)
	var busy time.Duration
	began := time.Now()
	for i := 0; i < payments; i++ {
		text := body(len(p.commitsSent))
		time.Sleep(time.Until(began.Add(time.Duration(i) * interval)))
		started := time.Now()
		transaction := must(p.db.Begin())
		must(transaction.Stmt(p.debit).Exec())
		must(transaction.Stmt(p.insert).Exec(*topic, text))
		p.commitsSent = append(p.commitsSent, time.Now())
		check(transaction.Commit())
		busy += time.Since(started)
	}
	return milliseconds(busy) / float64(payments)
}

func paymentCounts() (warmUp, timed int) { return *rate / 5, int(*seconds * float64(*rate)) }

// timePayments fails if the application could not keep the pace, which would lighten the load.
func (p *payer) timePayments(payments int) figures {
	began := time.Now()
	sample := figures{"commit_ms": p.pay(payments)}
	if reached := float64(payments) / time.Since(began).Seconds(); reached < 0.9*float64(*rate) {
		log.Fatalf("the application made %.0f payments a second, not %d", reached, *rate)
	}
	return sample
}

func payAlone() figures {
	warmUp, timed := paymentCounts()
	p := newPayer()
	p.pay(warmUp)
	sample := p.timePayments(timed)
	sample["rows"] = float64(warmUp + timed)
	return sample
}

// payAndConsume times each row from just before its COMMIT is sent until a consumer has it.
func payAndConsume() figures {
	warmUp, timed := paymentCounts()
	arrivals := newTally(warmUp + timed)
	p := newPayer()
	p.pay(1) // Creates the topic.
	consumeInto(arrivals)
	arrivals.await(1)
	p.pay(warmUp - 1)
	sample := p.timePayments(timed)
	arrivals.awaitExactly(warmUp + timed)

	var delays []float64
	for number := warmUp; number < warmUp+timed; number++ {
		delays = append(delays, milliseconds(arrivals.arrivals[number].Sub(p.commitsSent[number])))
	}
	sort.Float64s(delays)
	sample["p50_ms"], sample["p99_ms"] = delays[timed/2], delays[timed*99/100]
	return sample
}

func milliseconds(span time.Duration) float64 { return span.Seconds() * 1000 }
