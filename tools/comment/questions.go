package comment

import "prodsec/tools"

var addQuestions, listQuestions, closeQuestions []tools.Question
