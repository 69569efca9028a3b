package lanes

import "slices"

// operand is a register, or a slot of the frame. A slot holds one vector.
type operand struct {
	inMemory bool
	index    int32
}

// instruction is a node with its operands placed. opLoad and opStore are moves from and to a
// slot. Any other has a register as its result, and at most one argument in a slot: see mayBeInMemory.
type instruction struct {
	op     op
	result operand
	args   [3]operand
}

// mayBeInMemory reports whether an argument may be read from a slot. It follows x86, and
// another emitter can load that argument into a spare register.
func mayBeInMemory(o op, arg int) bool {
	switch o {
	case opStore, opIf, opEndLoop:
		return false
	case opSqrt, opMulAdd, opMulSub, opNegMulAdd:
		return true
	default:
		return arg == 1 || o.isCommutative()
	}
}

// allocation is a program for a machine with some number of registers.
type allocation struct {
	instructions []instruction
	// The frame has so many slots. The ports come first, and constants says what others start with.
	slots     int32
	constants map[int32]uint64
}

// allocator places values in registers. When it runs out, it evicts the one whose next use
// is furthest away (Belady, 1966).
type allocator struct {
	allocation
	lifetimes
	nodes []node
	now   id

	// holders has the node in each register, or 0.
	holders []id
	// slotOf has each node's slot, or noSlot, and saved says that its value is there.
	slotOf    []int32
	saved     []bool
	freeSlots []int32
	// expiring lists, by time, the nodes whose slots are then free again.
	expiring map[id][]id
	// branches has the state at each open opIf.
	branches []registerState
}

const noSlot = -1

// registerState is what the registers hold, and whether each of those values is in its slot too.
type registerState struct {
	holders []id
	saved   []bool
}

func allocate(nodes []node, ports []id, registers int) allocation {
	a := &allocator{
		allocation: allocation{constants: map[int32]uint64{}},
		lifetimes:  findLifetimes(nodes),
		nodes:      nodes,
		holders:    make([]id, registers),
		slotOf:     slices.Repeat([]int32{noSlot}, len(nodes)),
		saved:      make([]bool, len(nodes)),
		expiring:   map[id][]id{},
	}
	for _, port := range ports {
		a.slotOf[port] = a.newSlot()
	}
	for i := range nodes {
		a.now = id(i)
		a.translate(&nodes[i])
		a.releaseEnded()
	}
	return a.allocation
}

func (a *allocator) translate(n *node) {
	switch n.op {
	case opNone, opCell:
	case opConstant:
		a.slotOf[a.now], a.saved[a.now] = a.newSlot(), true
		a.constants[a.slotOf[a.now]] = n.bits
	case opLoad:
		a.translateLoad(n)
	case opStore:
		args := a.placeArguments(n)
		a.emit(instruction{op: opStore, result: a.slot(n.link), args: args})
	case opIf:
		a.emit(instruction{op: opIf, args: a.placeArguments(n)})
		a.enterBranch()
	case opEndIf:
		a.leaveBranch()
		a.emit(instruction{op: opEndIf})
	case opLoop:
		for register := range a.holders { // Each pass must start from the same state.
			a.evict(register)
		}
		a.emit(instruction{op: opLoop})
	case opEndLoop:
		a.emit(instruction{op: opEndLoop, args: a.placeArguments(n)})
	default:
		args := a.placeArguments(n)
		result := a.placeResult(n)
		a.emit(instruction{op: n.op, result: result, args: args})
	}
}

func (a *allocator) translateLoad(n *node) {
	cell := a.slot(n.link)
	if a.staysInCell[a.now] {
		a.slotOf[a.now], a.saved[a.now] = cell.index, true
		return
	}
	a.emit(instruction{op: opLoad, result: a.placeResult(n), args: [3]operand{cell}})
}

func (a *allocator) emit(i instruction) { a.instructions = append(a.instructions, i) }

// placeArguments brings a node's arguments into registers, but for one that is better read from its slot.
func (a *allocator) placeArguments(n *node) (args [3]operand) {
	stays := a.argumentToLeaveInMemory(n)
	for i, arg := range n.args {
		if arg == 0 || i == stays {
			continue
		}
		register := slices.Index(a.holders, arg)
		if register < 0 {
			register = a.victim(n.args[:])
			a.evict(register)
			a.load(register, arg)
		}
		args[i] = operand{index: int32(register)}
	}
	if stays >= 0 {
		args[stays] = a.slot(n.args[stays])
	}
	if stays == 0 && n.op.isCommutative() {
		args[0], args[1] = args[1], args[0]
	}
	return args
}

// argumentToLeaveInMemory returns the one that is needed again last, or −1.
func (a *allocator) argumentToLeaveInMemory(n *node) int {
	const soon = 12 // A value that is needed again within so many nodes is worth a register.
	chosen, furthest := -1, a.now+soon
	for i, arg := range n.args {
		isRepeated := slices.Contains(n.args[:i], arg) || slices.Contains(n.args[i+1:], arg)
		if arg == 0 || isRepeated || !mayBeInMemory(n.op, i) || slices.Contains(a.holders, arg) {
			continue
		}
		if next := a.nextUse(arg, a.now); next > furthest {
			chosen, furthest = i, next
		}
	}
	return chosen
}

// placeResult gives the present node a register. It prefers that of an argument with no further
// use, and of those the last, since a multiply-add overwrites one of its own.
func (a *allocator) placeResult(n *node) operand {
	register := -1
	for _, arg := range n.args {
		if held := slices.Index(a.holders, arg); arg != 0 && held >= 0 && a.nextUse(arg, a.now) == never {
			register = held
		}
	}
	if register < 0 {
		register = a.victim(nil)
	}
	a.evict(register)
	a.holders[register] = a.now
	return operand{index: int32(register)}
}

// victim returns a free register, or else the one that is needed last. It spares some nodes' registers.
func (a *allocator) victim(spared []id) (chosen int) {
	furthest := id(-1)
	for register, holder := range a.holders {
		if holder == 0 {
			return register
		}
		if next := a.nextUse(holder, a.now); next > furthest && !slices.Contains(spared, holder) {
			chosen, furthest = register, next
		}
	}
	return chosen
}

// evict frees a register, and saves its value if that is needed later.
func (a *allocator) evict(register int) {
	holder := a.holders[register]
	if holder != 0 && a.end[holder] > a.now && !a.saved[holder] {
		a.emit(instruction{op: opStore, result: a.slot(holder), args: [3]operand{{index: int32(register)}}})
		a.saved[holder] = true
	}
	a.holders[register] = 0
}

func (a *allocator) load(register int, n id) {
	a.emit(instruction{op: opLoad, result: operand{index: int32(register)}, args: [3]operand{a.slot(n)}})
	a.holders[register] = n
}

// slot returns a node's slot, which it then keeps to the end of its life.
func (a *allocator) slot(n id) operand {
	if a.slotOf[n] == noSlot {
		a.slotOf[n] = a.reusedSlot()
		a.expiring[a.end[n]] = append(a.expiring[a.end[n]], n)
	}
	return operand{inMemory: true, index: a.slotOf[n]}
}

// reusedSlot returns the slot that was freed last, which is the likeliest to be in the cache.
func (a *allocator) reusedSlot() int32 {
	if len(a.freeSlots) == 0 {
		return a.newSlot()
	}
	slot := a.freeSlots[len(a.freeSlots)-1]
	a.freeSlots = a.freeSlots[:len(a.freeSlots)-1]
	return slot
}

func (a *allocator) newSlot() int32 {
	a.slots++
	return a.slots - 1
}

// releaseEnded frees the registers and the slots of the nodes that are needed no more.
func (a *allocator) releaseEnded() {
	for register, holder := range a.holders {
		if a.end[holder] <= a.now {
			a.holders[register] = 0
		}
	}
	for _, n := range a.expiring[a.now] {
		a.freeSlots = append(a.freeSlots, a.slotOf[n])
	}
	delete(a.expiring, a.now)
}

func (a *allocator) enterBranch() {
	state := registerState{holders: slices.Clone(a.holders)}
	for _, holder := range a.holders {
		state.saved = append(state.saved, a.saved[holder])
	}
	a.branches = append(a.branches, state)
}

// leaveBranch puts the registers back as they are if the branch is skipped. So a skipped one costs no spill.
func (a *allocator) leaveBranch() {
	before := a.branches[len(a.branches)-1]
	a.branches = a.branches[:len(a.branches)-1]
	for register, holder := range a.holders {
		if holder != before.holders[register] {
			a.evict(register)
		}
	}
	for register, holder := range before.holders {
		if holder == 0 || a.end[holder] <= a.now {
			continue
		}
		a.saved[holder] = before.saved[register]
		if a.holders[register] != holder && !a.saved[holder] {
			a.load(register, holder)
		}
	}
}
