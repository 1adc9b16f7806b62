package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"prodsec/bot"
	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/attached"
)

// modelCheckTimeout is how long doctor waits for Ollama.
const modelCheckTimeout = 15 * time.Second

type doctorCommand struct {
	jsonFlag
}

func (doctorCommand) Help() string {
	return "It posts nothing, and does not run the model. Exits 1 if a check fails."
}

func (c doctorCommand) Run(ctx context.Context, env Environment) error {
	d := doctor{env: env}
	d.checkAll(ctx)

	diagnosis := d.diagnosis()
	if err := c.printer(env).Print(diagnosis, diagnosis.Card()); err != nil {
		return err
	}
	if diagnosis.Failures > 0 {
		return errNegative
	}
	return nil
}

// A doctor collects the results of checks. It continues after a failure, so that one run shows every problem.
type doctor struct {
	env    Environment
	config config.Config
	checks []admin.Check
}

func (d *doctor) add(checks ...admin.Check) {
	d.checks = append(d.checks, checks...)
}

// diagnosis counts the failures, and masks any secret that a check has quoted.
func (d *doctor) diagnosis() admin.Diagnosis {
	mask := newMasker(d.config)
	var diagnosis admin.Diagnosis
	for _, check := range d.checks {
		check.Detail = mask(check.Detail)
		diagnosis.Checks = append(diagnosis.Checks, check)
		if check.State == admin.CheckFailed {
			diagnosis.Failures++
		}
	}
	return diagnosis
}

func (d *doctor) checkAll(ctx context.Context) {
	var err error
	d.config, err = d.env.loadConfig()
	if err != nil {
		d.add(admin.Failed("Settings", err, "correct that in prodsec.yaml, .env or the environment"))
		return
	}
	d.add(admin.Passed("Settings", "they load"))

	d.checkPolicy()
	d.checkDatabase(ctx)
	d.checkSlack(ctx)
	d.add(d.modelCheck(ctx))
	d.checkAttachedServers(ctx)
}

func (d *doctor) checkPolicy() {
	const name = "Policy"
	policy, err := d.config.Policy()
	if err != nil {
		d.add(admin.Failed(name, err, "correct that, and try it with prodsec policy check"))
		return
	}

	source := cmp.Or(d.config.PolicyPath, "the built-in one")
	d.add(admin.Passed(name, fmt.Sprintf("%s, %s, with %d rules", source, policy.Digest, len(policy.Rules))))
	for _, old := range policy.OldDefaults() {
		d.add(admin.Check{
			Name:   name,
			State:  admin.CheckWarning,
			Detail: old.String(),
			Fix:    "To see first whose verdicts would change, edit a copy and run prodsec policy diff on it.",
		})
	}
}

func (d *doctor) checkSlack(ctx context.Context) {
	if !d.config.UsesSlack() {
		d.add(admin.Check{Name: "Slack", State: admin.CheckOff, Detail: "no token is set, so only HTTP is served"})
		return
	}
	deps := bot.Deps{Config: d.config, Log: newLog(d.env.Stderr, d.config), Transport: d.env.Network.Transport}
	d.add(tools.Convert(bot.CheckSetup(ctx, deps), fromSlackCheck)...)
}

func fromSlackCheck(check bot.Check) admin.Check {
	switch {
	case check.Off:
		return admin.Check{Name: check.Name, State: admin.CheckOff, Detail: check.Detail, Fix: check.Fix}
	case check.Err != nil:
		return admin.Failed(check.Name, check.Err, check.Fix)
	}
	return admin.Passed(check.Name, check.Detail)
}

func (d *doctor) modelCheck(ctx context.Context) admin.Check {
	const (
		name      = "Model"
		orTurnOff = "Or set OLLAMA_MODEL=none."
	)
	if d.config.Ollama.Model == "" {
		const detail = "turned off, so only plain questions are answered"
		return admin.Check{Name: name, State: admin.CheckOff, Detail: detail}
	}
	model, err := newModel(d.env, d.config, newLog(d.env.Stderr, d.config))
	if err != nil {
		return admin.Failed(name, err, "correct OLLAMA_HOST. "+orTurnOff)
	}

	ctx, cancel := context.WithTimeout(ctx, modelCheckTimeout)
	defer cancel()
	if failure := model.Check(ctx); failure != nil {
		fix := cmp.Or(failure.Fix, "check OLLAMA_HOST and OLLAMA_MODEL.")
		return admin.Failed(name, errors.New(failure.Problem), fix+"  "+orTurnOff)
	}
	return admin.Passed(name, d.config.Ollama.Model+" is local and can call tools")
}

func (d *doctor) checkAttachedServers(ctx context.Context) {
	const fix = "correct it under mcp_servers in prodsec.yaml; " +
		"a command gets only the variables under env, so it may need PATH and HOME there"
	for _, server := range d.config.Servers {
		name := "Attached server " + server.Name
		if err := attached.Check(ctx, server); err != nil {
			d.add(admin.Failed(name, err, fix))
			continue
		}
		d.add(admin.Passed(name, "it has the listed tools"))
	}
}
