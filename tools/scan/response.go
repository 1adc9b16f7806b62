package scan

import (
	"prodsec/tools/card"
)

// TellOwnersForm names the form of tell_owners. Its topic is a vulnerability's id.
const TellOwnersForm = "tell_owners"

// TellOwnersButton returns a button that asks the owners of the affected products to fix a vulnerability.
func TellOwnersButton(label, id string) card.Action {
	button := card.FormButton(label, TellOwnersForm).AsPrimary()
	button.Intent.Topic = id
	return button
}

// ResponseButton returns a button that shows who has fixed a vulnerability.
func ResponseButton(label, id string) card.Action {
	return card.Button(label, "get_response", card.Args{"id": id})
}
