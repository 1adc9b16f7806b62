package cli

import (
	"errors"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/strictyaml"
	"prodsec/tools"
	"prodsec/tools/policy"
)

// policyFileFlags are embedded by the commands that work on a policy file, and need no database.
type policyFileFlags struct {
	File string `arg:"" optional:"" help:"A file, or a pack's name. By default, the configured policy."`
	jsonFlag
}

func (f policyFileFlags) open(env Environment) (config.PolicySource, error) {
	if f.File == "" {
		return openConfiguredPolicy(env)
	}
	return config.OpenPolicy(env.Dir, f.File)
}

func openConfiguredPolicy(env Environment) (config.PolicySource, error) {
	cfg, err := env.loadConfig()
	if err != nil {
		return config.PolicySource{}, err
	}
	return cfg.PolicySource()
}

type policyCheckCommand struct {
	policyFileFlags
}

func (c policyCheckCommand) Run(env Environment) error {
	source, err := c.open(env)
	if err != nil {
		return err
	}
	check, err := checkPolicy(source)
	if err != nil {
		return err
	}
	if err := c.printer(env).Print(check, check.Card()); err != nil {
		return err
	}
	if len(check.Faults) > 0 {
		return errNegative
	}
	return nil
}

// checkPolicy reports the faults in a policy as its result, and not as an error.
func checkPolicy(source config.PolicySource) (policy.Check, error) {
	loaded, err := source.Load()
	if faults, ok := errors.AsType[strictyaml.List](err); ok {
		return policy.Check{Faults: faults, Warnings: strictyaml.List{}}, nil
	}
	if err != nil {
		return policy.Check{}, err
	}
	return policy.Check{
		Policy:   loaded.Digest,
		Faults:   strictyaml.List{},
		Warnings: tools.OrEmpty(loaded.Warnings()),
	}, nil
}

type policyTestCommand struct {
	policyFileFlags
}

func (policyTestCommand) Help() string {
	return "The cases are run under the file itself, with what it includes. " +
		"If it has nothing but tests, they are run under the configured policy."
}

func (c policyTestCommand) Run(env Environment) error {
	source, err := c.open(env)
	if err != nil {
		return err
	}
	results, err := runPolicyTests(env, source)
	if err != nil {
		return err
	}
	if err := c.printer(env).Print(results, policy.TestsCard(results)); err != nil {
		return err
	}

	for _, result := range results {
		if len(result.Failures) > 0 {
			return errNegative
		}
	}
	return nil
}

func runPolicyTests(env Environment, source config.PolicySource) ([]rules.TestResult, error) {
	tests, err := rules.ParseTests(source.Name, source.Text)
	if err != nil {
		return nil, err
	}
	if tests.Alone {
		source, err = openConfiguredPolicy(env)
		if err != nil {
			return nil, err
		}
	}

	underTest, err := source.Load()
	if err != nil {
		return nil, err
	}
	return tests.Run(underTest)
}
