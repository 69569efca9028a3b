package boards

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

// plainBoard is the rules written the obvious way. A square holds 0, or its player plus 1. Row 0 is the top.
type plainBoard [rows][columns]int

func (b *plainBoard) drop(column, player int) (row int) {
	row = rows - 1
	for b[row][column] != 0 {
		row--
	}
	b[row][column] = player + 1
	return row
}

// lines returns the squares of a player's fours in a row, numbered row by row.
func (b *plainBoard) lines(player int) (squares []int) {
	for start := range rows * columns {
		if b[start/columns][start%columns] != player+1 {
			continue
		}
		for _, step := range [][2]int{{0, 1}, {1, 0}, {1, 1}, {1, -1}} {
			var line []int
			for i := range 4 {
				row, column := start/columns+i*step[0], start%columns+i*step[1]
				if row < rows && column >= 0 && column < columns && b[row][column] == player+1 {
					line = append(line, row*columns+column)
				}
			}
			if len(line) == 4 {
				squares = append(squares, line...)
			}
		}
	}
	return squares
}

func (b *plainBoard) seenBy(player int) (obs []float64, mask []bool) {
	for _, owner := range []int{player, 1 - player} {
		for square := range rows * columns {
			obs = append(obs, 0)
			if b[square/columns][square%columns] == owner+1 {
				obs[len(obs)-1] = 1
			}
		}
	}
	for _, top := range b[0] {
		mask = append(mask, top == 0)
	}
	return obs, mask
}

func (b *plainBoard) squares(last int, winning []int) (squares []envs.Square) {
	for i := range rows * columns {
		piece := envs.Piece(b[i/columns][i%columns])
		squares = append(squares, envs.Square{Piece: piece, Last: i == last, Winning: slices.Contains(winning, i)})
	}
	return squares
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRandomGamesFollowThePlainRules(t *testing.T) {
	game := new(connectFour)
	spec := game.Spec()
	rng := rand.New(rand.NewPCG(1, 2))
	endings := map[float64]int{} // by the first player's reward
	for range 2000 {
		var plain plainBoard
		actions, out := spec.NewActions(), spec.NewOutcomes()
		must(t, game.Reset(0, out))
		for move := 0; !out[0].Terminated; move++ {
			mover, waiter := move%2, 1-move%2
			obs, mask := plain.seenBy(mover)
			if !slices.Equal(out[mover].Obs, obs) || !slices.Equal(out[mover].Mask, mask) {
				t.Fatalf("player %d is shown %+v of %v", mover, out[mover], plain)
			}
			if out[mover].Waiting || !out[waiter].Waiting {
				t.Fatalf("move %d is not player %d's alone", move, mover)
			}
			spec.Action.Sample(&actions[mover], mask, rng)
			column := actions[mover].Discrete[0]
			row := plain.drop(column, mover)
			must(t, game.Step(actions, out))

			winning := plain.lines(mover)
			if got := game.Board(); !slices.Equal(got.Squares, plain.squares(row*columns+column, winning)) {
				t.Fatalf("%v is shown as %v", plain, got)
			}
			reward := min(float64(len(winning)), 1)
			isOver := reward == 1 || move == rows*columns-1
			rewardsAgree := out[mover].Reward == reward && out[waiter].Reward == -reward
			if !rewardsAgree || out[mover].Terminated != isOver || out[waiter].Terminated != isOver {
				t.Fatalf("player %d made %v, and got %+v", mover, plain, out)
			}
		}
		endings[out[0].Reward]++
	}
	if len(endings) != 3 {
		t.Errorf("the games lack a win, a draw or a loss: %v", endings)
	}
}

func TestAFullColumnIsAnError(t *testing.T) {
	game := new(connectFour)
	actions, out := game.Spec().NewActions(), game.Spec().NewOutcomes()
	for range rows {
		must(t, game.Step(actions, out))
	}
	if err := game.Step(actions, out); err == nil {
		t.Error("a seventh disc went into a column")
	}
}

func TestAnImpossibleStateIsRefused(t *testing.T) {
	for name, saved := range map[string][3]discs{
		"a disc in the air":     {discAt(3, 1)},
		"a disc off the board":  {discAt(columns, 0)},
		"two discs on a square": {discAt(3, 0), discAt(3, 0)},
	} {
		data, err := binary.Append(nil, binary.LittleEndian, saved)
		must(t, err)
		var game envs.Saver = new(connectFour)
		if game.UnmarshalBinary(data) == nil {
			t.Errorf("%s was taken", name)
		}
	}
}
