package main

import (
	"log"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A body starts with its row's number, counted from 0, plus a base that gives it a fixed length.
const (
	numberBase   = 1_000_000_000
	numberDigits = 10
)

func body(number int) string { return strconv.Itoa(numberBase+number) + padding() }

func padding() string { return strings.Repeat("x", *rowBytes-numberDigits) }

// A tally records when each row arrives. A repeat, or a body that is no row's, ends the program.
type tally struct {
	mutex       sync.Mutex
	arrivals    []time.Time // By number.
	arrived     int
	first, last time.Time
}

func newTally(mostRows int) *tally { return &tally{arrivals: make([]time.Time, mostRows)} }

func (t *tally) record(body []byte) {
	now := time.Now()
	if len(body) != *rowBytes {
		log.Fatalf("a body has %d bytes, not %d", len(body), *rowBytes)
	}
	number := must(strconv.Atoi(string(body[:numberDigits]))) - numberBase
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if number < 0 || number >= len(t.arrivals) {
		log.Fatalf("row %d arrived, but was never written", number)
	}
	if !t.arrivals[number].IsZero() {
		log.Fatalf("row %d arrived twice", number)
	}
	if t.arrived == 0 {
		t.first = now
	}
	t.arrivals[number], t.last = now, now
	t.arrived++
}

// await returns once that many rows have arrived.
func (t *tally) await(rows int) {
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		t.mutex.Lock()
		arrived, last := t.arrived, t.last
		t.mutex.Unlock()
		if arrived >= rows {
			return
		}
		if time.Since(began) > patience && time.Since(last) > patience {
			log.Fatalf("only %d rows of %d arrived", arrived, rows)
		}
	}
}

// awaitExactly returns once each row below that number has arrived, and nothing else has.
func (t *tally) awaitExactly(rows int) {
	t.await(rows)
	time.Sleep(200 * time.Millisecond) // For a repeat to show itself.
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for number, arrival := range t.arrivals {
		if arrival.IsZero() != (number >= rows) {
			log.Fatalf("what arrived differs from the %d rows sent, at row %d", rows, number)
		}
	}
}
