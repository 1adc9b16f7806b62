package everytool

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
	"prodsec/tools"
)

// An example is one entry of a calls.yaml. Its texts may have variables, such as $product_id; see [variables].
type example struct {
	// name is the tool's name, and then any words that tell its examples apart.
	name string

	With map[string]any `yaml:"with"`
	// After names the examples that make this one's target. They are called first, and are not timed.
	After []string `yaml:"after"`
	// As is the reviewer riley, the owner bob, or any other name for a member. By default an admin calls.
	As string `yaml:"as"`
	// File has one file's name and content. It is at $path, and comes with the call as $file_id.
	File map[string]string `yaml:"file"`
	// Command is what people type, if that is not "prodsec call". It gets the file on its standard input too.
	Command []string `yaml:"command"`
	// Route is the HTTP route, if the tool has its own. The file is the body.
	Route string `yaml:"route"`
	// Step marks an example that only others need. It is never timed.
	Step bool `yaml:"step"`
	// Empty gives the call a database with no data.
	Empty bool `yaml:"empty"`
}

func (e example) tool() string {
	tool, _, _ := strings.Cut(e.name, " ")
	return tool
}

// examples are by name.
type examples map[string]example

func readExamples(tb testing.TB) examples {
	tb.Helper()
	paths, err := filepath.Glob(ProjectPath(tb, "tools/*/testdata/calls.yaml"))
	if err != nil {
		tb.Fatal(err)
	}
	all := examples{}
	for _, path := range append(paths, ProjectPath(tb, "tools/testdata/calls.yaml")) {
		decoder := yaml.NewDecoder(bytes.NewReader([]byte(ReadFile(tb, path))))
		decoder.KnownFields(true)
		var read examples
		if err := decoder.Decode(&read); err != nil {
			tb.Fatalf("%s: %v", path, err)
		}
		for name, e := range read {
			if _, isTaken := all[name]; isTaken {
				tb.Fatalf("%s: another subject has an example named %q", path, name)
			}
			e.name = name
			all[name] = e
		}
	}
	return all
}

// of returns the examples of a tool that are timed. It fails the test if there is none.
func (all examples) of(tb testing.TB, tool tools.Definition) []example {
	tb.Helper()
	var found []example
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if e := all[name]; e.tool() == tool.Name && !e.Step {
			found = append(found, e)
		}
	}
	if len(found) == 0 {
		tb.Errorf("%s has no call in its subject's testdata/calls.yaml", tool.Name)
	}
	return found
}

// steps lists what must be called before e, in order, and each only once.
func (all examples) steps(tb testing.TB, e example) []example {
	tb.Helper()
	var steps []example
	for _, name := range e.After {
		before, ok := all[name]
		if !ok {
			tb.Fatalf("%s comes after %q, and there is no such example", e.name, name)
		}
		for _, step := range append(all.steps(tb, before), before) {
			if !slices.ContainsFunc(steps, func(other example) bool { return other.name == step.name }) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// TestEveryToolHasACallThatSucceeds keeps the benchmark whole, without running it.
func TestEveryToolHasACallThatSucceeds(t *testing.T) {
	all := readExamples(t)
	s := newSite(t, all, 1000, 1)
	for name, e := range all {
		if _, known := s.gate.Lookup(e.tool()); !known {
			t.Errorf("the example %q does not begin with a tool's name", name)
		}
	}
	for _, tool := range s.gate.Definitions() {
		for _, e := range all.of(t, tool) {
			if !commandLine.reaches(tool, e) {
				t.Errorf("%s has a file, so it needs a command that takes one", e.name)
			}
			if _, err := s.timeOnce(inProcess, e); err != nil {
				t.Errorf("%s: %v", e.name, err)
			}
		}
	}
}

// TestNoReadMakesAQueryForEachRow allows fewer round trips than the portfolio has sign-offs, files or versions with
// findings, and than Bob has products.
func TestNoReadMakesAQueryForEachRow(t *testing.T) {
	if !storetest.OnPostgres() {
		t.Skip("it counts round trips to PostgreSQL")
	}
	const limit = 40
	all := readExamples(t)
	s := newSite(t, all, 5000, 1)
	for _, tool := range s.gate.Definitions() {
		for _, e := range all.of(t, tool) {
			if s.changesData(e) {
				continue
			}
			took, err := s.timeOnce(inProcess, e)
			if err != nil {
				t.Fatalf("%s: %v", e.name, err)
			}
			if took.trips > limit {
				t.Errorf("%s made %d round trips, want at most %d", e.name, took.trips, limit)
			}
		}
	}
}
