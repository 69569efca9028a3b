package secret

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatCountsAsACredential(t *testing.T) {
	credentials := []string{
		"api_token=abc", "token=abc", "API-KEY=abc", "apiKey=abc", "apikey=abc", "hfToken=abc", "authtoken=abc",
		"key=abc", "openai_key=abc", "password=1234", "db_passwd=abc", "db_pass=abc", "client_secret=abc",
		"aws_secret_access_key=abc", "aws_access_key_id=abc", "credentials=abc", "auth=me:abc",
		"authorization=Bearer abc", "license_key=12345678", "token_2=abc", "api_key2=abc",
		"webhook_url=https://sim.test/abc", "api_key_prod=abc", "token2=abc", "authkey=abc", "wandbkey=abc",
		"github_pat=abc", "repo=https://abc@sim.test/a", "blob=https://sim.test/a?sig=abc",
		`config={"api_keys":["abc"]}`, `config={"auth": ("me", "abc")}`, "flags=--fast --token abc",
		"model=hf_abcdefghijklmnopqrstuvwxyz", "url=https://me:abc@sim.test/",
		"url=https://sim.test/?seed=1&token=abc", `headers={"Authorization": "Bearer abc"}`,
		"config={'api_key': 'abc'}",
	}
	ordinary := []string{
		"map=track.yaml", "num_tokens=many", "max_tokens=100000", "token_reward=0.5", "has_key=true",
		"use_auth=false", "api_token=", "api_token=None", "obs_key=pixels", "pad_token=<pad>",
		"token_file=/etc/token", "keyframe=home", "monkey=abc", "author=me", "compass=north", "key_color=red",
		"game=DoorKey", "donkey_track=loop", "keys=wasd", "obs_keys=[a, b]", "repo=ssh://git@sim.test/a",
		"flags=--token --fast", "task=disk-stacking-with-obstacles", "url=https://sim.test:8080/a@b",
		`config={"size": "large"}`,
	}
	for want, args := range map[bool][]string{true: credentials, false: ordinary} {
		for _, arg := range args {
			name, value, _ := strings.Cut(arg, "=")
			if Is(name, value) != want {
				t.Errorf("%s counts as a credential: %v", arg, !want)
			}
		}
	}
}

func TestScrub(t *testing.T) {
	values := Values{"token": "abcd", "key": "abcdef", "url": "https://me:hunter2@sim.test"}
	got := values.Scrub("abcdef and abcd were refused, and so was hunter2")
	if want := "<hidden> and <hidden> were refused, and so was <hidden>"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheOwnerCanReadTheFile(t *testing.T) {
	dir, values := t.TempDir(), Values{"token": `a"b`}
	if err := Write(dir, values); err != nil {
		t.Fatal(err)
	}
	stat, err := os.Stat(filepath.Join(dir, File))
	if err != nil || stat.Mode().Perm() != 0o600 || !maps.Equal(Read(dir), values) {
		t.Errorf("got %v, %v and %v", stat, err, Read(dir))
	}
}

func FuzzScrubLeavesNoCredential(f *testing.F) {
	f.Add("url", "https://me:abcd@sim.test/?token=efgh")
	f.Fuzz(func(t *testing.T, name, value string) {
		if !Is(name, value) || len(value) < 4 || strings.ContainsAny(value, Hidden) {
			return
		}
		if got := (Values{name: value}).Scrub("got " + value); strings.Contains(got[len("got"):], " "+value) {
			t.Errorf("%q is still in %q", value, got)
		}
	})
}
