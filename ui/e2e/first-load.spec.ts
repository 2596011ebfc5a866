import { expect, fakeClaude, keptOffline, slowLink, test } from './harness/index.ts'

test('a first visit costs at most 120 KB with its offline copy, and the next one fetches the chat', async ({
  tailnet,
}) => {
  const perch = await tailnet.serve('studio', { env: fakeClaude() })
  for (let i = 0; i < 20; i++) await perch.session({ dir: perch.project(`project-${i % 4}`), title: `Session ${i}` })
  // It counts every byte towards the phone: TLS, headers, the API and the socket too.
  const link = await slowLink(tailnet.proxy, 0, Infinity)
  const page = await tailnet.phone({ proxy: { server: link.url } })

  await page.goto(tailnet.url('studio'))
  await expect(page.getByRole('link', { name: /Session 19/ })).toBeVisible()
  await keptOffline(page)
  expect(link.received()).toBeLessThanOrEqual(120_000)

  await Promise.all([page.waitForResponse(/\/assets\/Chat-.*\.js/), page.reload()])
  link.stop()
})
