export interface Page<Node> {
  nodes: (Node | null)[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/** Every node of a GraphQL connection. Give `first` where that page came with its parent. */
export async function allPages<Node>(
  pageAfter: (cursor: string | null) => Promise<Page<Node>>,
  first?: Page<Node>,
): Promise<Node[]> {
  let page = first ?? (await pageAfter(null));
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) {
    page = await pageAfter(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes.filter((node) => node !== null);
}
