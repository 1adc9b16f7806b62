package slacktest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"gopkg.in/yaml.v3"
)

// A manifest is what the app asks Slack for.
type manifest struct {
	OAuth struct {
		Scopes struct{ Bot []string }
	} `yaml:"oauth_config"`
	Settings struct {
		Subscriptions struct {
			Events []string `yaml:"bot_events"`
		} `yaml:"event_subscriptions"`
	}
}

// readManifest reads the manifest that users install, so that a test fails if that lacks a scope or an event.
var readManifest = sync.OnceValues(func() (manifest, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(thisFile), "..", "..", "deploy", "slack-manifest.yaml")
	text, err := os.ReadFile(path)
	if err != nil {
		return manifest{}, err
	}

	var m manifest
	if err := yaml.Unmarshal(text, &m); err != nil {
		return manifest{}, fmt.Errorf("parse %s: %w", path, err)
	}
	return m, nil
})
