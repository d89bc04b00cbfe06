package mcpapi

// Advise is advise.
var Advise = advise
