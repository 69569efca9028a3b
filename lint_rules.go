//go:build ruleguard

// These are checks of style, which golangci-lint runs through ruleguard.

package main

import "github.com/quasilyte/go-ruleguard/dsl"

// plainHeaders keeps side effects out of the headers of if and switch statements.
func plainHeaders(m dsl.Matcher) {
	m.Match(
		`if $*_ = $*_; $_ { $*_ }`, `if $*_ = $*_; $_ { $*_ } else { $*_ }`,
		`if $_ += $_; $_ { $*_ }`, `if $_ -= $_; $_ { $*_ }`,
	).Report("put the assignment on a line of its own, before the if")
	m.Match(
		`switch $*_ := $*_; { $*_ }`, `switch $*_ := $*_; $_ { $*_ }`,
		`switch $*_ = $*_; { $*_ }`, `switch $*_ = $*_; $_ { $*_ }`,
	).Report("put the statement on a line of its own, before the switch")
}
