import { holdsPassword, namesPassword } from "../../src/spec/passwords";

test.each([
  "postgres://app:hunter2@db/shop",
  "redis://:hunter2@cache:6379",
  "amqp://app:12345@queue",
  "mysql://app:a/b+c=@db",
  "smtp://me@example.com:hunter2@mail",
  "jdbc:postgresql://db/shop?user=app&password=hunter2",
  "Server=db;Pwd=hunter2;",
  "PGPASSWORD='hunter2' psql",
  "--api-key=hunter2",
  "exec redis-server --requirepass hunter2",
  "db:\n  password: hunter2\n",
  '{"client_secret": "hunter2"}',
  "Authorization: Bearer hunter2",
  "-----BEGIN RSA PRIVATE KEY-----",
])("finds the password in %j", (text) => {
  expect(holdsPassword(text)).toBe(true);
});

test.each([
  "postgres://app@db:5432/shop",
  "https://registry:5000/app@sha256:abc",
  "http://[::1]:80/@me",
  '{"url":"http://db:80","mail":"a@b.example"}',
  "--password-file=/run/secrets/db",
  "TOKEN=$(cat /run/token)",
  "bypass=1",
  "proxy_pass http://app;",
  "lock_passwd: false",
])("finds none in %j", (text) => {
  expect(holdsPassword(text)).toBe(false);
});

test("tells a password's name from the name of something about it", () => {
  expect(
    ["X-Api-Key", "Authorization", "SECRET_KEY_BASE", "APP_KEY", "SERVICE_ROLE_KEY", "splunk-token"].filter(
      (name) => !namesPassword(name),
    ),
  ).toEqual([]);
  expect(["PASSWORD_FILE", "TOKEN_TTL", "AUTHORIZATION_URL", "ssh-keys"].filter(namesPassword)).toEqual([]);
});
