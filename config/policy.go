package config

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

const defaultPack = "default"

var (
	//go:embed packs/*.yaml
	packs embed.FS

	// DefaultPolicy is the policy in force when there is no policy file.
	//go:embed packs/default.yaml
	DefaultPolicy []byte
)

// Packs names the policies that are built in.
func Packs() []string {
	names, _ := fs.Glob(packs, "packs/*.yaml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(filepath.Base(name), ".yaml")
	}
	return names
}

// ReadPack returns a pack's text.
func ReadPack(name string) ([]byte, error) {
	text, err := packs.ReadFile("packs/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no such pack; %s (a file's name needs its .yaml)", spell.Hint(name, Packs()))
	}
	return text, nil
}

// readPolicyFile stops just past the size at which a file is refused.
func readPolicyFile(path string) (text []byte, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err = io.ReadAll(io.LimitReader(file, strictyaml.MaxSize+1))
	return text, errors.Join(err, file.Close())
}

// A PolicySource is a policy's first file, read but not yet loaded.
type PolicySource struct {
	Name string
	Text []byte
	dir  string
}

// OpenPolicy reads the file at path from dir or, if there is none, the pack of that name.
func OpenPolicy(dir, path string) (PolicySource, error) {
	source, err := openPolicyFile(Resolve(dir, path))
	if text, packErr := ReadPack(path); errors.Is(err, fs.ErrNotExist) && packErr == nil {
		return PolicySource{Name: path, Text: text}, nil
	}
	return source, err
}

func openPolicyFile(path string) (PolicySource, error) {
	text, err := readPolicyFile(path)
	if err != nil {
		return PolicySource{}, fmt.Errorf("read policy: %w", err)
	}
	name := filepath.Base(path)
	if rules.IsPack(name) {
		name = "./" + name
	}
	return PolicySource{Name: name, Text: text, dir: filepath.Dir(path)}, nil
}

// Load loads the policy, with the packs and files that it includes.
func (s PolicySource) Load() (*rules.Policy, error) {
	return rules.LoadPolicy(s.Name, s.Text, func(name string) ([]byte, error) {
		if rules.IsPack(name) {
			return ReadPack(name)
		}
		return readPolicyFile(Resolve(s.dir, filepath.FromSlash(name)))
	})
}

// PolicySource reads the configured policy's first file.
func (c Config) PolicySource() (PolicySource, error) {
	if c.PolicyPath == "" {
		return PolicySource{Name: defaultPack, Text: DefaultPolicy}, nil
	}
	return openPolicyFile(c.PolicyPath)
}

// Policy loads the configured policy as its files now are.
func (c Config) Policy() (*rules.Policy, error) {
	source, err := c.PolicySource()
	if err != nil {
		return nil, err
	}
	return source.Load()
}

// FindPolicy takes up a policy.yaml in dir, unless there is a policy file already.
func (c *Config) FindPolicy(dir string) {
	if _, err := os.Lstat(Resolve(dir, PolicyFile)); c.PolicyPath == "" && !errors.Is(err, fs.ErrNotExist) {
		c.PolicyPath = Resolve(dir, PolicyFile)
	}
}
