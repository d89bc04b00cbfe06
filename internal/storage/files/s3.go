package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// S3 says which bucket to use.
type S3 struct {
	URL                  string // scheme://host/bucket, and perhaps /prefix
	Region               string // from the URL or the server if empty
	AccessKey, SecretKey string // from the usual places if empty
}

// InS3 gives the store in a bucket, once it has seen that the bucket is there. Uploads pass through dir.
func InS3(ctx context.Context, dir string, s3 S3) (*Store, error) {
	u, err := url.Parse(s3.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || strings.Trim(u.Path, "/") == "" {
		return nil, errors.New(`s3.url must be an endpoint and a bucket, such as "https://s3.example.org/commons-files"`)
	}
	keys, err := s3.keys()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if _, err := keys.GetWithContext(&credentials.CredContext{Client: http.DefaultClient, Context: ctx}); err != nil {
		return nil, fmt.Errorf("cannot use the bucket at %s: %w", s3.URL, err)
	}
	b := bucket{}
	b.name, b.prefix, _ = strings.Cut(strings.Trim(u.Path, "/"), "/")
	options := minio.Options{Creds: keys, Secure: u.Scheme == "https", Region: s3.Region, MaxRetries: 3}
	if b.client, err = minio.New(u.Host, &options); err != nil {
		return nil, fmt.Errorf("s3.url: %w", err)
	}
	// Some servers have no regions, and refuse the question.
	if _, err := b.client.GetBucketLocation(ctx, b.name); minio.ToErrorResponse(err).StatusCode >= http.StatusBadRequest {
		options.Region = "us-east-1"
		if b.client, err = minio.New(u.Host, &options); err != nil {
			return nil, fmt.Errorf("s3.url: %w", err)
		}
	}
	switch found, err := b.client.BucketExists(ctx, b.name); {
	case err != nil:
		return nil, fmt.Errorf("cannot use the bucket at %s: %w", s3.URL, err)
	case !found:
		return nil, fmt.Errorf("there is no bucket %s at %s. Make it first", b.name, u.Host)
	}
	store := OnDisk(dir)
	store.backend = b
	return store, nil
}

type bucket struct {
	client       *minio.Client
	name, prefix string
}

func (b bucket) key(name string) string { return path.Join(b.prefix, name) }

// put sends one request, since a multipart upload that breaks off leaves its parts behind.
func (b bucket) put(ctx context.Context, name string, from *Spool) error {
	_, err := b.client.PutObject(ctx, b.name, b.key(name), from.Reader(), from.Size,
		minio.PutObjectOptions{ContentType: "application/octet-stream", DisableMultipart: true})
	return err
}

func (b bucket) open(ctx context.Context, name string) (io.ReadSeekCloser, error) {
	object, err := b.client.GetObject(ctx, b.name, b.key(name), minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	// GetObject has sent nothing yet.
	if _, err = object.Stat(); err == nil {
		return object, nil
	}
	_ = object.Close()
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fmt.Errorf("%w: %s", ErrMissing, path.Join(b.name, b.key(name)))
	}
	return nil, err
}

func (b bucket) remove(ctx context.Context, name string) error {
	return b.client.RemoveObject(ctx, b.name, b.key(name), minio.RemoveObjectOptions{})
}
