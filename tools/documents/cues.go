package documents

import (
	_ "embed" // the examples, which a model wrote

	"prodsec/tools"
)

var (
	//go:embed examples/search_documents.txt
	searchExamples string
	//go:embed examples/list_documents.txt
	listExamples string
)

// How people ask for each tool; see [tools.Cues]. The agent itself finds a document's name in a question.
var (
	searchCues = tools.Cues{
		Topic: "what the documents say", Examples: searchExamples, Searches: true,
		Sure: "look ... documents, look ... docs, search ... docs, search ... documents, search ... guides => only=guides, guide on => only=guides, guide for => only=guides, guide about => only=guides, guide to => only=guides, " +
			"guide ... say => only=guides, docs ... say, docs on, docs about, doc on, doc about, in ... guides => only=guides, in the docs, guide ... mention, docs ... mention, documents ... mention",
		Likely: "how do i => only=guides, how do we => only=guides, how do you => only=guides, how to => only=guides, how should => only=guides, how can i => only=guides, how can we => only=guides, " +
			"how am i => only=guides, how are we supposed => only=guides, way to => only=guides, what should => only=guides, what goes => only=guides, where do i => only=guides, where should => only=guides, " +
			"process for => only=guides, steps => only=guides, guide => only=guides, guidance => only=guides, template => only=guides",
	}
	listCues = tools.Cues{
		Topic: "all documents", Examples: listExamples,
		Sure:   "list ... guides => only=guides, list ... documents, list ... docs, what guides => only=guides, which guides => only=guides, all ... guides => only=guides",
		Likely: "guides => only=guides, documents",
	}
	readCues = tools.Cues{Topic: "the document", Sure: "read, open, show, pull up, bring up, print, display, paste, contents, text, cat", Likely: "document, guide, file, doc"}
	scanCues = tools.Cues{
		Topic: "the scan", Sure: "scan, secrets, injection, hidden, invisible, dangerous, suspicious, malicious, leaked, safe to, safety, security check, zero width",
		Likely: "document, guide, file, doc",
	}
	editCues = tools.Cues{Sure: "rewrite, reword, revise, replace, append, edit ... guide, edit ... document, update ... guide", Likely: "md, typo, guide, document"}
)
