package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"runtime"
	"strconv"
)

const successReply = "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nsuccess"

// serveUntilComplete prints the endpoint's URL, and times it from the first row to the last.
func serveUntilComplete() figures {
	runtime.GOMAXPROCS(1) // A second thread would only spin, on a core that the sender needs.
	arrivals := newTally(*rows)
	fmt.Println(serveInto(arrivals))
	arrivals.awaitExactly(*rows)
	sample := throughput(*rows, arrivals.last.Sub(arrivals.first))
	sample["endpoint_cpu_microseconds"] = float64(cpuTime().Microseconds()) / float64(*rows)
	return sample
}

// serveInto starts an endpoint on loopback, and gives its URL. It costs a fraction of what
// net/http would, so that the sender is the limit.
func serveInto(arrivals *tally) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			go serveConnection(must(listener.Accept()), arrivals)
		}
	}()
	return "http://" + listener.Addr().String() + "/paid"
}

func serveConnection(connection net.Conn, arrivals *tally) {
	defer connection.Close()
	requests := httpReader{lines: bufio.NewReader(connection)}
	for {
		_, body, err := requests.next()
		if err != nil {
			return
		}
		arrivals.record(body)
		must(io.WriteString(connection, successReply))
	}
}

// An httpReader reads HTTP/1.1 requests or responses that state their length.
type httpReader struct {
	lines           *bufio.Reader
	firstLine, body []byte
}

// next gives slices that last until it is called again.
func (r *httpReader) next() (firstLine, body []byte, err error) {
	line, err := r.lines.ReadSlice('\n')
	r.firstLine = append(r.firstLine[:0], line...)
	length := 0
	for err == nil && len(line) > len("\r\n") {
		line, err = r.lines.ReadSlice('\n')
		name, value, _ := bytes.Cut(line, []byte(":"))
		if bytes.EqualFold(name, []byte("Content-Length")) {
			length, err = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
	}
	if err != nil {
		return nil, nil, err
	}
	r.body = append(r.body[:0], make([]byte, length)...)
	_, err = io.ReadFull(r.lines, r.body)
	return r.firstLine, r.body, err
}
