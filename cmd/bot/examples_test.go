package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"prodsec/cmd/bot/clitest"
	"prodsec/tools/sca/scatest"
)

// A ciJob is the shell lines of one of the examples in deploy, and how its service runs them.
type ciJob struct {
	steps []ciStep
	env   map[string]string
	// tagVariable gets the name of the tag that is built.
	tagVariable string
}

type ciStep struct {
	Run string            `yaml:"run"`
	Env map[string]string `yaml:"env"`
	Dir string            `yaml:"working-directory"`
}

func readExample(t *testing.T, name string, into any) {
	if err := yaml.Unmarshal([]byte(clitest.ReadFile(t, clitest.ProjectPath(t, "deploy/"+name))), into); err != nil {
		t.Fatal(err)
	}
}

func gitHubJob(t *testing.T) ciJob {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []ciStep }
	}
	readExample(t, "github-actions.yaml", &workflow)
	return ciJob{steps: workflow.Jobs["prodsec"].Steps, env: workflow.Env, tagVariable: "GITHUB_REF_NAME"}
}

func gitLabJob(t *testing.T) ciJob {
	var jobs map[string]struct {
		Variables map[string]string
		Script    string
	}
	readExample(t, "gitlab-ci.yaml", &jobs)
	job := jobs["prodsec"]
	return ciJob{steps: []ciStep{{Run: job.Script}}, env: job.Variables, tagVariable: "CI_COMMIT_TAG"}
}

// scanners stand in for the programs that the examples install and run. They give what is in $BOM and $SARIF.
const scanners = `
apk() { :; }
docker() { printf %s "$BOM"; }
syft() { printf %s "$BOM" > "${3#*=}"; }
semgrep() { while [ "$1" != --output ]; do shift; done; printf %s "$SARIF" > "$2"; }
pipx() { shift; "$@"; }
`

// A ciRunner runs a job for the sample's Route Planner.
type ciRunner struct {
	t             *testing.T
	job           ciJob
	server, token string
}

// build runs the job for a tag, and fails the test unless it passes or fails as wanted, and prints the texts.
func (r ciRunner) build(tag, bom, sarif string, wantPass bool, texts ...string) {
	r.t.Helper()
	temp := r.t.TempDir()
	fill := strings.NewReplacer(
		"https://prodsec.example.com/v1/products/PROD-001", r.server+"/v1/products/PROD-010",
		"${{ secrets.PRODSEC_TOKEN }}", r.token,
		"${{ runner.temp }}", temp,
		"/tmp/", temp+"/",
	)
	env := []string{
		"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + temp, "PRODSEC_TOKEN=" + r.token,
		r.job.tagVariable + "=" + tag, "BOM=" + bom, "SARIF=" + sarif,
	}

	var (
		log bytes.Buffer
		err error
	)
	for _, step := range r.job.steps {
		shell := exec.CommandContext(r.t.Context(), "sh", "-ec", scanners+fill.Replace(step.Run))
		shell.Dir = filepath.Clean(fill.Replace(step.Dir))
		shell.Env = env
		for _, variables := range []map[string]string{r.job.env, step.Env} {
			for name, value := range variables {
				shell.Env = append(shell.Env, name+"="+fill.Replace(value))
			}
		}
		shell.Stdout, shell.Stderr = &log, &log
		if err = shell.Run(); err != nil {
			break
		}
	}
	if (err == nil) != wantPass {
		r.t.Fatalf("the job for %s ended with %v:\n%s", tag, err, &log)
	}
	clitest.WantText(r.t, "the job's log", log.String(), texts...)
	clitest.WantNoText(r.t, "the job's log", log.String(), r.token, "CVE-", "SQL injection")
}

func sastReport(results string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Semgrep"}}, "results": [` + results + `]}]}`
}

// The program runs as a process, the examples' own lines call it with curl, and each approval is a click in Slack.
func TestTheCIExamplesFromTheFirstUploadToARisk(t *testing.T) {
	t.Parallel()
	help, err := exec.Command("curl", "--help", "all").Output()
	if err != nil || !bytes.Contains(help, []byte("--url-query")) {
		t.Skip("the examples need curl 7.87 or later")
	}
	for name, job := range map[string]ciJob{"GitHub": gitHubJob(t), "GitLab": gitLabJob(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shipWith(t, job)
		})
	}
}

func shipWith(t *testing.T, job ciJob) {
	const reviewer = clitest.Reviewer
	feeds := scatest.Feeds(t, nil, clitest.LoggerFlaw)
	h := clitest.NewSample(t, clitest.HTTPSettings+fmt.Sprintf("advisories: {from: %q}\n", feeds))
	h.RequireSBOMOfPlanner()
	h.MustRun("advisories", "sync")
	h.Start("prodsec")
	listening := regexp.MustCompile(`serving HTTP" address=(\S+)`)
	h.WaitFor("HTTP", func() bool { return listening.MatchString(h.Log.String()) })
	server := "http://" + listening.FindStringSubmatch(h.Log.String())[1]
	ci := ciRunner{t: t, job: job, server: server, token: h.NewPipelineToken("Route Planner")}

	const injection = `{"ruleId": "sql", "level": "error", "message": {"text": "SQL injection"}}`
	flawed, clean := scatest.SBOM("pkg:npm/logger@2.14.1"), sastReport("")
	ci.build("v6.0", flawed, sastReport(injection), false, "1 blocking vulnerability", `"new":1`)
	h.Click(reviewer, h.Slash(reviewer, "/prodsec", "review PROD-010", "Awaiting review"), "Accept")
	h.Expect("Route Planner 6.0", "accepted")

	fixed := scatest.SBOM("pkg:npm/logger@2.17.1")
	ci.build("v6.0", fixed, clean, false, `"fixed":1`, "not signed off")
	h.Click(reviewer, h.Slash(reviewer, "/prodsec", "review PROD-010", "closed 1 of 1 finding"), "Sign off")
	h.Expect("SIGNED OFF", "Route Planner 6.0")
	ci.build("v6.0", fixed, clean, true, `"signed_off":true`)

	patched := scatest.SBOM("pkg:npm/logger@2.17.2")
	ci.build("v6.0.1", patched, clean, false, "not signed off")
	h.Click(reviewer, h.Slash(reviewer, "/readiness", "PROD-010", "6.0.1"), "Patch release")
	h.Click(reviewer, h.Expect("can be approved", "logger 2.17.1 → 2.17.2"), "Approve the patch release")
	h.Expect("SIGNED OFF", "6.0.1")
	ci.build("v6.0.1", patched, clean, true, `"signed_off":true`)

	newFlaw := scatest.Advisory("CVE-2027-0009", "logger", "2.18.0", scatest.Critical)
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(t, nil, clitest.LoggerFlaw, newFlaw))
	ci.build("v6.0.1", patched, clean, false, "at risk", "1 blocking vulnerability")
}
