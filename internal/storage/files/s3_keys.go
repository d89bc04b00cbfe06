package files

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// keys gives the configured keys, or else the first that are found in the usual places.
func (s3 S3) keys() (*credentials.Credentials, error) {
	if (s3.AccessKey == "") != (s3.SecretKey == "") {
		return nil, errors.New("s3.access_key and s3.secret_key go together: set both or neither")
	}
	if s3.AccessKey != "" {
		return credentials.NewStaticV4(s3.AccessKey, s3.SecretKey, ""), nil
	}
	c := &chain{places: []place{
		{"the AWS_ variables", &credentials.EnvAWS{}},
		{"the MINIO_ variables", &credentials.EnvMinio{}},
		{"the AWS profile", &credentials.FileAWSCredentials{}},
	}}
	// Off a cloud, nothing may answer at all.
	role := &credentials.IAM{Client: &http.Client{Timeout: 5 * time.Second}, Region: s3.Region}
	switch {
	case slices.ContainsFunc(roleVariables, func(name string) bool { return os.Getenv(name) != "" }):
		c.places = append(c.places, place{"the pod's or task's role", role})
	case !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true"):
		role.Endpoint = os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")
		c.places = append(c.places, place{"the instance's role", role})
	}
	return credentials.New(c), nil
}

var roleVariables = []string{"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"}

type place struct {
	name string
	credentials.Provider
}

// chain differs from the client's own in that it says why it found no keys, where that goes on without any.
type chain struct {
	places []place
	found  credentials.Provider
}

func (c *chain) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	var tried []string
	for _, p := range c.places {
		keys, err := p.RetrieveWithCredContext(cc)
		switch {
		case err != nil:
			tried = append(tried, fmt.Sprintf("%s (%v)", p.name, err))
		case keys.AccessKeyID == "" || keys.SecretAccessKey == "":
			tried = append(tried, p.name)
		default:
			c.found = p.Provider
			return keys, nil
		}
	}
	return credentials.Value{}, fmt.Errorf("found no keys in s3.access_key, %s", strings.Join(tried, ", "))
}

func (c *chain) Retrieve() (credentials.Value, error) { return c.RetrieveWithCredContext(nil) }

func (c *chain) IsExpired() bool { return c.found == nil || c.found.IsExpired() }
