# Put your own app here. main.tf expects it to answer on port 8080.
FROM nginxinc/nginx-unprivileged:1.28-alpine
COPY index.html /usr/share/nginx/html/
