package cli

import (
	"context"
	"encoding/json"
	"io"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/policy"
)

type policyCommand struct {
	Check  policyCheckCommand  `cmd:"" help:"Report every fault in a policy, and warn of what is probably not meant."`
	Test   policyTestCommand   `cmd:"" help:"Run the cases under a file's tests key."`
	Diff   policyDiffCommand   `cmd:"" help:"Show which products' verdicts and requirements a policy would change."`
	Show   policyShowCommand   `cmd:"" help:"Write out a pack, or a policy that has been in force."`
	Schema policySchemaCommand `cmd:"" help:"Write out the JSON Schema of a policy file."`
}

type policyDiffCommand struct {
	File string `arg:"" help:"A file, or a pack's name."`
	commonFlags
}

func (policyDiffCommand) Help() string {
	return "The file is compared with the configured policy. " +
		"If it is that very file, it is compared with the policy that was last in force."
}

func (c policyDiffCommand) Run(ctx context.Context, env Environment) error {
	source, err := config.OpenPolicy(env.Dir, c.File)
	if err != nil {
		return err
	}
	next, err := source.Load()
	if err != nil {
		return err
	}

	opts := c.options()
	opts.noPolicyChange = true
	return withApp(ctx, env, opts, func(ctx context.Context, a *app) error {
		return diffPolicy(ctx, a, source.Name, next)
	})
}

func diffPolicy(ctx context.Context, a *app, name string, next *rules.Policy) error {
	if a.gate.Policy().Digest == next.Digest {
		if err := a.useLastPolicy(ctx); err != nil {
			return err
		}
	}

	ctx, fileID := tools.Attach(ctx, name, next.Frozen())
	call := a.call(ctx, "diff_policy", policy.DiffRequest{FileID: fileID, CardOnly: !a.out.JSON})
	if err := call.Err(); err != nil {
		return err
	}
	return a.out.Print(call.Value, call.Card(a.layout))
}

type policyShowCommand struct {
	Name string `arg:"" help:"A pack's name, or a policy's digest."`
}

func (c policyShowCommand) Run(ctx context.Context, env Environment) error {
	pack, err := config.ReadPack(c.Name)
	if err != nil { // there is no such pack, so the name may be a digest
		return withApp(ctx, env, options{noPolicyChange: true}, c.showStored)
	}
	_, err = env.Stdout.Write(pack)
	return err
}

// showStored writes a policy that has been in force. If it had several files, each is one YAML document.
func (c policyShowCommand) showStored(ctx context.Context, a *app) error {
	sources, err := callFor[[]rules.Source](ctx, a, "get_kept_policy", policy.KeptQuery{Digest: c.Name})
	if err != nil {
		return err
	}
	for _, source := range sources {
		text := source.Text
		if len(sources) > 1 {
			text = "--- # " + source.Name + "\n" + text + "\n"
		}
		if _, err := io.WriteString(a.env.Stdout, text); err != nil {
			return err
		}
	}
	return nil
}

type policySchemaCommand struct{}

func (policySchemaCommand) Run(env Environment) error {
	_, err := env.Stdout.Write(policySchema())
	return err
}

func policySchema() []byte {
	text, _ := json.MarshalIndent(rules.PolicySchema(), "", "  ") // a schema always encodes
	return append(text, '\n')
}
