package api

// Step is a call that a refusal or a notice advises its reader to make.
type Step struct {
	Advice    string            `json:"advice" doc:"Words that lead up to the call, such as: Wait with"`
	Operation string            `json:"operation" doc:"Its operation id, as in the OpenAPI document."`
	Arguments map[string]string `json:"arguments,omitempty" doc:"The fields that are known, each as it would be written in a query."`
	Fill      []string          `json:"fill,omitempty" doc:"The fields that the reader must supply."`
}
