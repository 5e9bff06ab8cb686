// Made-up credentials, built at run time so that none is in the repository.
import { createHash, generateKeyPairSync } from "node:crypto";

const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LETTERS = UPPER + UPPER.toLowerCase();
const ALNUM = `${LETTERS}0123456789`;
const HEX = "0123456789abcdef";

/** Each kind of credential as it would be pasted. The same seed gives the same keys, except for the PEM ones. */
export function fakeKeys(seed = 1): Record<string, string> {
  let count = 0;
  const random = (length: number, alphabet = ALNUM) => {
    const bytes = createHash("shake256", { outputLength: length }).update(`${seed} ${count++}`).digest();
    return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
  };
  const digits = (length: number) => random(length, "123456789");
  const json = (value: unknown) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  return {
    "AWS key id": `AKIA${random(16, `${UPPER}234567`)}`,
    "AWS session key id": `ASIA${random(16, `${UPPER}234567`)}`,
    "AWS secret": `aws_secret_access_key = ${random(40)}`,
    "Anthropic key": `sk-ant-api03-${random(93)}AA`,
    "Anthropic OAuth token": `sk-ant-oat01-${random(95)}`,
    "OpenAI key": `sk-proj-${random(58)}T3BlbkFJ${random(58)}`,
    "GitHub token": `ghp_${random(36)}`,
    "GitHub fine-grained token": `github_pat_${random(22)}_${random(59)}`,
    "GitLab token": `glpat-${random(20)}`,
    "Slack token": `xoxb-${digits(12)}-${digits(12)}-${random(24)}`,
    "Slack webhook": `https://hooks.slack.com/services/T${random(8, UPPER)}/B${random(8, UPPER)}/${random(24)}`,
    "Stripe key": `sk_live_${random(24)}`,
    "Google API key": `AIza${random(35)}`,
    "Google OAuth secret": `GOCSPX-${random(28)}`,
    "Twilio key": `SK${random(32, HEX)}`,
    "Azure key": `AccountName=store;AccountKey=${random(86)}==`,
    "SendGrid key": `SG.${random(22)}.${random(43)}`,
    "npm token": `npm_${random(36)}`,
    "PyPI token": `pypi-AgEIcHlwaS5vcmc${random(60)}`,
    "Hugging Face token": `hf_${random(34, LETTERS)}`,
    "DigitalOcean token": `dop_v1_${random(64, HEX)}`,
    "Shopify token": `shpat_${random(32, HEX)}`,
    "Linear key": `lin_api_${random(40)}`,
    "Groq key": `gsk_${random(52)}`,
    "Docker token": `dckr_pat_${random(27)}`,
    "Databricks token": `dapi${random(32, HEX)}`,
    "Vault token": `hvs.${random(95)}`,
    "Mailchimp key": `${random(32, HEX)}-us14`,
    "Telegram token": `${digits(10)}:AA${random(33)}`,
    JWT: `${json({ alg: "HS256" })}.${json({ sub: digits(6) })}.${random(43)}`,
    "Ed25519 PEM": String(pem).trim(),
    "Bearer token": `Authorization: Bearer ${random(30)}7`,
    "database URL": `postgres://billing:${random(14)}@db.internal:5432/billing`,
    "Redis URL": `redis://:${random(14)}@cache.internal`,
    "password variable": `DB_PASSWORD=${random(12)}`,
    "JSON secret": `"client_secret": "${random(32, HEX)}"`,
  };
}
