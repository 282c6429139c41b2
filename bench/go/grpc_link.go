package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/protobuf/encoding/protowire"
)

// A link is one gRPC connection, driven by one goroutine. It writes HTTP/2 frames itself, because
// a gRPC library takes more CPU for a call than the server does, and they share the machine.
type link struct {
	connection net.Conn
	input      *bufio.Reader
	output     *bufio.Writer
	framer     *http2.Framer
	headers    bytes.Buffer
	encoder    *hpack.Encoder
	indexed    map[string][]byte // By method, while the table of headers stays as it is.
	clientID   string

	lastStream uint32
	window     int // What it may still send. No request fills a stream's own window.
	unreported int // What it has read since it last widened the server's.
	unsent     []*call
	open       map[uint32]*call
}

type call struct {
	method  string
	request []byte
	stays   bool // It is a stream, whose first answer is all that is waited for.
	reply   []byte
	done    func(messages [][]byte)
}

const wideWindow = 1 << 30

func dial(number int) *link {
	connection := must(net.Dial("tcp", *address))
	l := &link{
		connection: connection,
		input:      bufio.NewReaderSize(connection, 256<<10),
		output:     bufio.NewWriterSize(connection, 256<<10),
		clientID:   fmt.Sprintf("bench@%d@%d", os.Getpid(), number),
		window:     65535,
		open:       map[uint32]*call{},
	}
	l.framer, l.encoder = http2.NewFramer(l.output, l.input), hpack.NewEncoder(&l.headers)
	l.framer.SetReuseFrames()
	must(l.output.WriteString(http2.ClientPreface))
	check(l.framer.WriteSettings(http2.Setting{ID: http2.SettingInitialWindowSize, Val: wideWindow}))
	check(l.framer.WriteWindowUpdate(0, wideWindow))
	return l
}

func (l *link) start(next *call) { l.unsent = append(l.unsent, next) }

// run returns once no call is left, those that others start included.
func (l *link) run() {
	for len(l.open)+len(l.unsent) > 0 {
		if l.input.Buffered() == 0 {
			for len(l.unsent) > 0 && len(l.unsent[0].request)+5 <= l.window {
				l.write(l.unsent[0])
				l.unsent = l.unsent[1:]
			}
			check(l.output.Flush())
			check(l.connection.SetReadDeadline(time.Now().Add(patience)))
		}
		l.take(must(l.framer.ReadFrame()))
	}
}

// usualHeaders are those that the official clients send with each call, but for its id.
func (l *link) usualHeaders(method string) []byte {
	if known := l.indexed[method]; known != nil {
		return known
	}
	fields := [...]hpack.HeaderField{
		{Name: ":method", Value: "POST"},
		{Name: ":scheme", Value: "http"},
		{Name: ":path", Value: "/apache.rocketmq.v2.MessagingService/" + method},
		{Name: ":authority", Value: *address},
		{Name: "content-type", Value: "application/grpc"},
		{Name: "te", Value: "trailers"},
		{Name: "grpc-timeout", Value: "10M"},
		{Name: "x-mq-language", Value: "GO"},
		{Name: "x-mq-protocol", Value: "v2"},
		{Name: "x-mq-client-version", Value: "5.1.2"},
		{Name: "x-mq-client-id", Value: l.clientID},
		{Name: "x-mq-date-time", Value: "20270101T000000Z"},
	}
	l.headers.Reset()
	for _, field := range fields {
		check(l.encoder.WriteField(field))
	}
	block := append([]byte(nil), l.headers.Bytes()...)
	if len(block) == len(fields) {
		l.indexed[method] = block
	} else {
		l.indexed = map[string][]byte{}
	}
	return block
}

func (l *link) write(next *call) {
	l.lastStream = (l.lastStream + 1) | 1
	l.open[l.lastStream] = next
	const requestID = "\x00\x0fx-mq-request-id\x2400000000-0000-0000-0000-00" // Ten digits follow.
	block := append(append(make([]byte, 0, 128), l.usualHeaders(next.method)...), requestID...)
	block = strconv.AppendUint(block, numberBase+uint64(l.lastStream), 10)
	check(l.framer.WriteHeaders(http2.HeadersFrameParam{
		StreamID: l.lastStream, BlockFragment: block, EndHeaders: true}))
	data := binary.BigEndian.AppendUint32(make([]byte, 1, 5+len(next.request)), uint32(len(next.request)))
	data = append(data, next.request...)
	check(l.framer.WriteData(l.lastStream, !next.stays, data))
	l.window -= len(data)
}

func (l *link) take(frame http2.Frame) {
	stream := frame.Header().StreamID
	switch frame := frame.(type) {
	case *http2.DataFrame:
		if l.unreported += len(frame.Data()); l.unreported > wideWindow/2 {
			check(l.framer.WriteWindowUpdate(0, uint32(l.unreported)))
			l.unreported = 0
		}
		if asked := l.open[stream]; asked != nil {
			if asked.reply = append(asked.reply, frame.Data()...); asked.stays {
				l.end(stream)
			}
		}
	case *http2.HeadersFrame:
		if frame.StreamEnded() && l.open[stream] != nil {
			l.end(stream)
		}
	case *http2.WindowUpdateFrame:
		if stream == 0 {
			l.window += int(frame.Increment)
		}
	case *http2.SettingsFrame:
		if !frame.IsAck() {
			check(l.framer.WriteSettingsAck())
		}
	case *http2.PingFrame:
		if !frame.IsAck() {
			check(l.framer.WritePing(true, frame.Data))
		}
	default:
		if stream == 0 || l.open[stream] != nil {
			log.Fatalf("the server sent %v", frame)
		}
	}
}

func (l *link) end(stream uint32) {
	asked := l.open[stream]
	delete(l.open, stream)
	var messages [][]byte
	for rest := asked.reply; len(rest) > 0; {
		end := 5 + binary.BigEndian.Uint32(rest[1:])
		messages, rest = append(messages, rest[5:end]), rest[end:]
	}
	if len(messages) == 0 {
		log.Fatalf("%s had no reply", asked.method)
	}
	asked.done(messages)
}

// nested is a protobuf field that holds these bytes, joined.
func nested(number protowire.Number, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	field := protowire.AppendTag(make([]byte, 0, size+8), number, protowire.BytesType)
	field = protowire.AppendVarint(field, uint64(size))
	for _, part := range parts {
		field = append(field, part...)
	}
	return field
}

func text(number protowire.Number, value string) []byte { return nested(number, []byte(value)) }

func integer(number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value)
}

// find follows field numbers down into a message, and gives the encoded value, or nil.
func find(message []byte, path ...protowire.Number) []byte {
	for len(path) > 0 && len(message) > 0 {
		number, kind, head := protowire.ConsumeTag(message)
		size := protowire.ConsumeFieldValue(number, kind, message[head:])
		if number != path[0] {
			message = message[head+size:]
		} else if message, path = message[head:head+size], path[1:]; kind == protowire.BytesType {
			message, _ = protowire.ConsumeBytes(message)
		}
	}
	if len(path) > 0 {
		return nil
	}
	return message
}
