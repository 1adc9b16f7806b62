package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"prodsec/bot/terminal"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/strictyaml"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/policy"
)

type policyCommand struct {
	Check  policyCheckCommand  `cmd:"" help:"Report every fault in a policy, and warn of what is probably not meant."`
	Test   policyTestCommand   `cmd:"" help:"Run the cases under a file's tests key."`
	Diff   policyDiffCommand   `cmd:"" help:"Show which products' verdicts and requirements a policy would change."`
	Show   policyShowCommand   `cmd:"" help:"Write out a pack, or a policy that has been in force."`
	Schema policySchemaCommand `cmd:"" help:"Write out the JSON Schema of a policy file."`
}

// policyFile is the arguments of a command that needs no database.
type policyFile struct {
	File string `arg:"" optional:"" help:"A file, or a pack's name. By default, the configured policy."`
	JSON bool   `name:"json" help:"Print the result as JSON."`
}

func (f policyFile) open(w World) (config.PolicySource, error) {
	if f.File != "" {
		return config.OpenPolicy(w.Dir, f.File)
	}
	c, err := config.Load(w.Dir, w.Getenv)
	if err != nil {
		return config.PolicySource{}, err
	}
	return c.PolicySource()
}

// print ends the command with a negative verdict unless it has passed.
func (f policyFile) print(w World, result any, c card.Card, passed bool) error {
	err := terminal.Terminal{Out: w.Stdout, Err: w.Stderr, JSON: f.JSON}.Print(result, c)
	if err == nil && !passed {
		return errNegative
	}
	return err
}

type policyCheckCommand struct{ policyFile }

func (c policyCheckCommand) Run(w World) error {
	source, err := c.open(w)
	if err != nil {
		return err
	}
	check := policy.Check{Faults: strictyaml.List{}, Warnings: strictyaml.List{}}
	if p, err := source.Load(); err == nil {
		check.Policy, check.Warnings = p.Digest, tools.OrEmpty(p.Warnings())
	} else if !errors.As(err, &check.Faults) {
		return err
	}
	return c.print(w, check, check.Card(), len(check.Faults) == 0)
}

type policyTestCommand struct{ policyFile }

func (policyTestCommand) Help() string {
	return "The cases are run under the file itself, with what it includes. If it has nothing but tests, they are run under the configured policy."
}

func (c policyTestCommand) Run(w World) error {
	source, err := c.open(w)
	if err != nil {
		return err
	}
	tests, err := rules.ParseTests(source.Name, source.Text)
	if err == nil && tests.Alone {
		source, err = policyFile{}.open(w)
	}
	if err != nil {
		return err
	}
	p, err := source.Load()
	if err != nil {
		return err
	}
	results, err := tests.Run(p)
	if err != nil {
		return err
	}
	return c.print(w, results, policy.TestsCard(results), !slices.ContainsFunc(results, func(r rules.TestResult) bool { return len(r.Failures) > 0 }))
}

type policyDiffCommand struct {
	File string `arg:"" help:"A file, or a pack's name."`
	printing
}

func (policyDiffCommand) Help() string {
	return "The file is compared with the configured policy. If it is that very file, it is compared with the policy that was last in force."
}

func (c policyDiffCommand) Run(ctx context.Context, w World) error {
	source, err := config.OpenPolicy(w.Dir, c.File)
	if err != nil {
		return err
	}
	next, err := source.Load()
	if err != nil {
		return err
	}
	c.onlyLooking = true
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		if a.gate.Policy().Digest == next.Digest {
			if err := a.useLastPolicy(ctx); err != nil {
				return err
			}
		}
		ctx, fileID := tools.Attach(ctx, source.Name, next.Frozen())
		result, err := tools.Value[policy.Comparison](a.gate.Call(ctx, card.NewRequest("diff_policy", policy.DiffRequest{FileID: fileID})))
		if err != nil {
			return err
		}
		return a.terminal(c.JSON).Print(result, policy.ComparisonCard(a.layout(), result))
	})
}

// useLastPolicy has this command go by the policy that was last in force, if any has been.
func (a *app) useLastPolicy(ctx context.Context) error {
	return a.db.Read(ctx, func(tx *store.Tx) error {
		terms, err := tx.Terms(1)
		if err != nil || len(terms) == 0 {
			return err
		}
		last, err := tx.KeptPolicy(terms[0].Digest)
		if err == nil {
			a.gate.SetPolicy(last)
		}
		return err
	})
}

type policyShowCommand struct {
	Name string `arg:"" help:"A pack's name, or a policy's digest."`
}

func (c policyShowCommand) Run(ctx context.Context, w World) error {
	if text, err := config.ReadPack(c.Name); err == nil {
		_, err = w.Stdout.Write(text)
		return err
	}
	return acting{onlyLooking: true}.with(ctx, w, func(ctx context.Context, a *app) error {
		sources, err := tools.Value[[]rules.Source](a.gate.Call(ctx, card.NewRequest("get_kept_policy", policy.KeptQuery{Digest: c.Name})))
		for i := 0; i < len(sources) && err == nil; i++ {
			text := sources[i].Text
			if len(sources) > 1 {
				text = "--- # " + sources[i].Name + "\n" + text + "\n"
			}
			_, err = w.Stdout.Write([]byte(text))
		}
		return err
	})
}

type policySchemaCommand struct{}

func (policySchemaCommand) Run(w World) error {
	_, err := w.Stdout.Write(policySchema())
	return err
}

func policySchema() []byte {
	text, _ := json.MarshalIndent(rules.PolicySchema(), "", "  ") // a schema always encodes
	return append(text, '\n')
}
