// Prodsec runs a product-security team's intake, in Slack and on the command line.
//
// The program itself is in package [cli].
package main

import (
	"runtime/debug"
	"time"

	"prodsec/cmd/bot/cli"
	_ "prodsec/cmd/bot/firstgc" // for a quick start
	"prodsec/tools/sca"
)

// version is set by the linker in a release.
var version string

func main() {
	cli.Main(buildVersion(), sca.Publishers, time.Now)
}

// buildVersion returns the release's version, or else the one that Go derived from the commit.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
