// Package scan matches stored SBOMs with stored advisories, and reports on the result.
//
// It has no tools of its own. The evidence tools use it to take in SBOM and VEX files, and the sca tools use it to
// report on them. Every report says what could not be assessed, because "not assessed" is not "clean".
package scan
