// Reads the history of one lock as JSON, and prints Porcupine's verdict: Ok, Illegal or Unknown.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

type call struct {
	Client   string
	Action   string // acquire, renew or release
	Outcome  string // done, refused, or unknown if there was no answer
	Token    int64
	Began    int64
	Finished int64
}

// No term runs out during a history.
type lock struct {
	holder string
	token  int64 // The greatest that anyone has been told.
	untold bool  // The holder's grant was not answered, so its token is greater still.
	over   bool  // Every answered call has been explained.
}

// A call without an answer may take effect at any later time, or never. Those that change nothing
// wait until the history is over, which spares the search their many orders.
func step(now lock, c call) (bool, lock) {
	holds, free := now.holder == c.Client, now.holder == ""
	switch {
	case now.over || c.Action == "end":
		return true, lock{over: true}
	case c.Outcome == "refused":
		return !holds && !(free && c.Action == "acquire"), now
	case c.Action == "release":
		return holds, lock{token: now.token}
	case c.Outcome == "unknown":
		return free && c.Action == "acquire", lock{holder: c.Client, token: now.token, untold: true}
	case holds && !now.untold:
		return c.Token == now.token, now
	default:
		may := holds || (free && c.Action == "acquire")
		return may && c.Token > now.token, lock{holder: c.Client, token: c.Token}
	}
}

func main() {
	var calls []call
	if err := json.NewDecoder(os.Stdin).Decode(&calls); err != nil {
		log.Fatal(err)
	}
	history := []porcupine.Operation{
		{Input: call{Action: "end"}, Call: math.MaxInt64 - 1, Return: math.MaxInt64}}
	for _, c := range calls {
		if c.Outcome == "unknown" {
			c.Finished = math.MaxInt64
		}
		history = append(history, porcupine.Operation{Input: c, Call: c.Began, Return: c.Finished})
	}
	model := porcupine.Model{
		Init: func() any { return lock{} },
		Step: func(state, input, _ any) (bool, any) { return step(state.(lock), input.(call)) },
	}
	fmt.Println(porcupine.CheckOperationsTimeout(model, history, time.Minute))
}
