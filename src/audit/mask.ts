export { findFormats, type Span } from "../loop/secret-formats.ts";
export { MASKED, MIN_SECRET_LENGTH, mask, replaceSpans, secretsIn } from "../loop/secrets.ts";
