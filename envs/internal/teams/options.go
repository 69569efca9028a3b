package teams

import (
	"fmt"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
)

const (
	maxAgents  = 8
	maxMessage = 16
	maxVocab   = 64
)

// options are the arguments that the tasks have in common.
type options struct {
	agents     int
	coopChance float64

	pixels     bool
	resolution int

	messageLength, vocab         int
	oneHot, contact, timeTillEnd bool
}

// readOptions reads the options of a task whose agents may be alone or together.
func readOptions(args *envs.Args) (options, error) {
	o := options{
		agents:     args.Int("num_agents", 2, 1, maxAgents),
		coopChance: args.Float("coop_chance", 0.5, 0, 1),
		vocab:      3,
	}
	if o.agents == 1 {
		o.coopChance = 0
	}
	err := o.readSenses(args)
	return o, err
}

// readSenses reads what an agent sees and hears. The message's shape defaults to what o holds.
func (o *options) readSenses(args *envs.Args) error {
	obs := args.String("obs", "vector")
	o.pixels = obs == "pixels"
	o.resolution = args.Int("agent_resolution", 64, 8, 512)
	o.messageLength = args.Int("message_length", o.messageLength, 0, maxMessage)
	o.vocab = args.Int("vocab_size", o.vocab, 2, maxVocab)
	o.oneHot = args.Bool("one_hot_message", false)
	o.contact = args.Bool("contact", false)
	o.timeTillEnd = args.Bool("time_till_end", false)
	if !o.pixels && obs != "vector" {
		return fmt.Errorf("env-arg obs: %s is neither vector nor pixels", literal.Quote(obs))
	}
	return nil
}
