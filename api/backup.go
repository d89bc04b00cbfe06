package api

// Backup streams a zip file of everything but the signing key, as of one moment.
var Backup = Route[None, Bytes]{"backup", "GET", "/v1/backup", "Download a backup"}
