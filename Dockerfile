FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /out/usr/local/bin/backstitch ./cmd/backstitch
RUN mkdir -p /out/etc/ssl/certs /out/data && mkdir -m 1777 /out/tmp && chown 65532:65532 /out/data && \
    cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/

FROM scratch
COPY --from=build /out/ /
USER 65532:65532
# Without BACKSTITCH_DATABASE_URL, the store is SQLite in /data/backstitch-data.
WORKDIR /data
ENV PATH=/usr/local/bin BACKSTITCH_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["backstitch"]
CMD ["serve"]
