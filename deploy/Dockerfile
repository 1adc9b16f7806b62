# Build from the project's root: docker build -f deploy/Dockerfile --build-arg VERSION=1.0.0 -t prodsec:1.0.0 .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/prodsec ./cmd/bot \
    && mkdir -p /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/prodsec /usr/local/bin/prodsec
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
# A sync downloads files of hundreds of megabytes.
ENV TMPDIR=/data
VOLUME /data
ENTRYPOINT ["/usr/local/bin/prodsec"]
CMD ["serve"]
