import { expect, fakeClaude, test } from './harness/index.ts'

test('a phone on the tailnet opens the app with no login', async ({ tailnet }) => {
  await tailnet.serve('studio', { env: fakeClaude() })
  const page = await tailnet.phone()
  await page.goto(tailnet.url('studio') + '/app/nowhere')
  await expect(page.getByText('No such page')).toBeVisible()
})
