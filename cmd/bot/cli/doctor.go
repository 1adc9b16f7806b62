package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"prodsec/agent"
	"prodsec/bot"
	"prodsec/bot/terminal"
	"prodsec/config"
	"prodsec/store"
	"prodsec/tools/admin"
	"prodsec/tools/attached"
)

type doctorCommand struct {
	JSON bool `name:"json" help:"Print the result as JSON."`
}

func (doctorCommand) Help() string {
	return "It posts nothing, and does not run the model. Exits 1 if a check fails."
}

// A doctor goes on after a failure, so that one run shows all that is wrong.
type doctor struct {
	World
	config config.Config
	checks []admin.Check
}

func (c doctorCommand) Run(ctx context.Context, w World) error {
	d := doctor{World: w}
	var err error
	if d.config, err = config.Load(w.Dir, w.Getenv); d.add("Settings", "they load", err, "correct that in prodsec.yaml, .env or the environment") {
		d.examinePolicy()
		d.examineDatabase(ctx)
		d.examineSlack(ctx)
		d.examineModel(ctx)
		for _, server := range d.config.Servers {
			d.add("Attached server "+server.Name, "it has the listed tools", attached.Examine(ctx, server),
				"correct it under mcp_servers in prodsec.yaml; a command gets only the variables under env, so it may need PATH and HOME there")
		}
	}
	diagnosis, mask := admin.Diagnosis{Checks: d.checks}, masker(d.config)
	for i, check := range d.checks {
		if d.checks[i].Detail = mask(check.Detail); check.State == admin.CheckFailed {
			diagnosis.Failures++
		}
	}
	if err := (terminal.Terminal{Out: w.Stdout, JSON: c.JSON}).Print(diagnosis, diagnosis.Card()); err != nil || diagnosis.Failures == 0 {
		return err
	}
	return errNegative
}

// add notes a check that has passed, or has failed with err, and reports which.
func (d *doctor) add(name, detail string, err error, fix string) bool {
	d.checks = append(d.checks, admin.Checked(name, detail, err, fix))
	return err == nil
}

func (d *doctor) off(name, detail, advice string) {
	d.checks = append(d.checks, admin.Check{Name: name, State: admin.CheckOff, Detail: detail, Fix: advice})
}

func (d *doctor) examinePolicy() {
	policy, err := d.config.Policy()
	detail := cmp.Or(d.config.PolicyPath, "the built-in one")
	if err == nil {
		detail = fmt.Sprintf("%s, %s, with %d rules", detail, policy.Digest, len(policy.Rules))
	}
	d.add("Policy", detail, err, "correct that, and try it with prodsec policy check")
	if err != nil {
		return
	}
	for _, old := range policy.OldDefaults() {
		d.checks = append(d.checks, admin.Check{
			Name: "Policy", State: admin.CheckWarning, Detail: old.String(),
			Fix: "To see first whose verdicts would change, edit a copy and run prodsec policy diff on it.",
		})
	}
}

func (d *doctor) examineDatabase(ctx context.Context) {
	address := d.config.Database
	detail, current := config.Printable(address), false
	var (
		vitals    store.Vitals
		feedsUsed []string
	)
	db, err := store.OpenAsItIs(ctx, address, d.Now)
	if err == nil {
		if err, current = db.Examine(ctx), db.IsCurrent(); err == nil && current {
			err = db.Read(ctx, func(tx *store.Tx) (err error) {
				if vitals, err = tx.Vitals(); err != nil {
					return err
				}
				feedsUsed, _, err = tx.FeedsInUse(0)
				return err
			})
		}
		err = errors.Join(err, db.Close())
	}
	fix := "check its owner, its folder's permissions and the disk's free space; if it is damaged, use prodsec restore"
	switch {
	case errors.Is(err, store.ErrNotSetUp):
		fix = "run prodsec init or prodsec restore, or correct PRODSEC_DB"
	case errors.Is(err, store.ErrNewer):
		fix = "upgrade prodsec, or restore a backup from before the upgrade into a new database"
	case config.IsPostgres(address):
		fix = "check PRODSEC_DB, that the server is up, and that its user may create tables"
	}
	if !current {
		detail += ", from an earlier release; any command but this and backup will migrate it"
	}
	if d.add("Database", detail, err, fix) && current {
		d.examineAdvisories(vitals, feedsUsed)
	}
}

func (d *doctor) examineSlack(ctx context.Context) {
	if !d.config.UsesSlack() {
		d.off("Slack", "no token is set, so only HTTP is served", "")
		return
	}
	deps := bot.Deps{Config: d.config, Log: newLog(d.Stderr, d.config), Transport: d.Network.Transport}
	for _, check := range bot.Examine(ctx, deps) {
		if check.Off {
			d.off(check.Name, check.Detail, check.Fix)
			continue
		}
		d.add(check.Name, check.Detail, check.Err, check.Fix)
	}
}

func (d *doctor) examineModel(ctx context.Context) {
	const name, orOff = "Model", "Or set OLLAMA_MODEL=none."
	settings := d.config.Ollama
	if settings.Model == "" {
		d.off(name, "turned off, so only plain questions are answered", "")
		return
	}
	model, err := agent.NewModel(settings.Host, settings.Model, newLog(d.Stderr, d.config))
	fix := "correct OLLAMA_HOST. " + orOff
	if err == nil {
		model.SetDial(d.Network.Transport.DialContext)
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		if trouble := model.Examine(ctx); trouble != nil {
			cause, advice, _ := strings.Cut(trouble.Message, " An admin can ")
			err, fix = errors.New(cause), cmp.Or(advice, "check OLLAMA_HOST and OLLAMA_MODEL.")+"  "+orOff
		}
	}
	d.add(name, settings.Model+" is local and can call tools", err, fix)
}
