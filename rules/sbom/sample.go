package sbom

// Sample is the ecosystem of the sample data's fictional packages, and the name of the feed of their advisories.
// No real package is in it, so that feed says nothing of any real component. It is not among [Feeds]: no sync loads it.
const Sample = "Sample"

// samplePURLType is the type of package URL of a package in [Sample].
const samplePURLType = "prodsec-sample"
