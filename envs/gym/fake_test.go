package gym_test

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// The test binary stands in for Python. It notes its process id in the file that
// this variable names.
const pidsVariable = "PPOTUI_TEST_PIDS"

var le = binary.LittleEndian

// fakeEnv has one continuous action and one choice of three that starts at −1. It
// observes its episode's step, its seed's last digit, and 0. Its reward is the sum of its
// actions, or with the argument "count" how many environments shared the round trip.
// At the step since it was made that the argument "at" gives, it does what "fail" says.
type fakeEnv struct {
	args           map[string]string
	t, digit, life int
}

func fakePython() {
	notePID(os.Getpid())
	id := os.Args[4]
	if id == "NoGymnasium-v0" {
		fmt.Fprint(os.NewFile(3, "exit report"), "has no Gymnasium; install it")
		os.Exit(86)
	}
	requests, replies := bufio.NewReader(os.NewFile(4, "requests")), os.NewFile(5, "replies")
	envs := map[uint32]*fakeEnv{}
	for {
		var header struct{ Op, Size uint32 }
		if binary.Read(requests, le, &header) != nil {
			return
		}
		body := make([]byte, header.Size)
		_, _ = io.ReadFull(requests, body)
		data, failure := serve(envs, header.Op, body)
		reply := le.AppendUint32(nil, uint32(len(data)))
		reply = le.AppendUint32(reply, uint32(len(failure)))
		reply = append(reply, data...)
		_, _ = replies.Write(append(reply, failure...))
	}
}

func notePID(pid int) {
	file, _ := os.OpenFile(os.Getenv(pidsVariable), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	defer file.Close()
	fmt.Fprintln(file, pid)
}

func serve(envs map[uint32]*fakeEnv, op uint32, body []byte) (data []byte, failure string) {
	switch op {
	case 0:
		var request struct {
			Index uint32
			Args  map[string]string
		}
		_ = json.Unmarshal(body, &request)
		if request.Args["fail"] == "make" {
			return nil, `{"message": "make raised TypeError"}`
		}
		envs[request.Index] = &fakeEnv{args: request.Args}
		const description = `{"size": 3, "image": [0, 0, 0], "low": [%d], "high": [%d], ` +
			`"choices": [3], "starts": [-1], "time_limit": 7, "step_seconds": 0.25}`
		return fmt.Appendf(nil, description, math.Float32bits(-2), math.Float32bits(float32(math.Inf(1)))), ""
	case 1:
		e := envs[le.Uint32(body)]
		e.t = 0
		e.digit = int(le.Uint32(body[4:]) % 10)
		return e.outcome(nil, 0, 1), ""
	case 2:
		const moveSize = 12
		for move := body; len(move) > 0; move = move[moveSize:] {
			e := envs[le.Uint32(move)]
			reward := float64(math.Float32frombits(le.Uint32(move[4:]))) + float64(le.Uint32(move[8:])) - 1
			e.t++
			e.life++
			due := strconv.Itoa(e.life) == e.args["at"]
			if due {
				e.misbehave()
			}
			if due && e.args["fail"] == "raise" {
				return data, `{"message": "step raised ValueError", ` +
					`"traceback": "Traceback:\n  File \"mine.py\"\u001b[2J\nValueError\n"}`
			}
			data = e.outcome(data, reward, len(body)/moveSize)
			if e.hasEnded() {
				data = e.stats(data)
			}
		}
	case 3:
		if envs[le.Uint32(body)].args["fail"] == "render" {
			os.Exit(3)
		}
		return []byte{1, 0, 0, 0, 2, 0, 0, 0, 10, 20, 30, 40, 50, 60}, ""
	case 5:
		return envs[le.Uint32(body)].stats(nil), ""
	}
	return data, ""
}

func (e *fakeEnv) misbehave() {
	switch e.args["fail"] {
	case "exit":
		os.Exit(3)
	case "hang":
		child := exec.Command("sleep", "600")
		_ = child.Start()
		notePID(child.Process.Pid)
		fmt.Println("hanging")
		time.Sleep(time.Hour)
	case "doze":
		fmt.Println("dozing")
		for range 10 { // Time for which it is suspended shortens only one of these.
			time.Sleep(10 * time.Millisecond)
		}
	case "print":
		fmt.Println("\x1b[33mhello\x1b[0m\a")
	case "expose":
		fmt.Printf("exposing\n%q\nPMI_SIZE=%s\n", os.Args, os.Getenv("PMI_SIZE"))
	case "garble":
		fmt.Fprint(os.NewFile(5, "replies"), "not the protocol")
	case "nan":
		e.digit = -1
	}
}

func (e *fakeEnv) hasEnded() bool { return e.t == 20+e.digit }

// stats appends the one statistic, which is the episode's step.
func (e *fakeEnv) stats(data []byte) []byte {
	data = append(le.AppendUint32(data, 1), "\x05steps"...)
	return le.AppendUint64(data, math.Float64bits(float64(e.t)))
}

func (e *fakeEnv) outcome(data []byte, reward float64, batch int) []byte {
	outcome := struct {
		Reward                float64
		Terminated, Truncated bool
		Obs                   [3]float64
	}{reward, e.hasEnded(), false, [3]float64{float64(e.t), float64(e.digit)}}
	if e.digit < 0 {
		outcome.Obs[1] = math.NaN()
	}
	if e.args["count"] != "" {
		outcome.Reward = float64(batch)
	}
	data, _ = binary.Append(data, le, outcome)
	return data
}
