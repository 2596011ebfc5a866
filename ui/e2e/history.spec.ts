import * as fs from 'node:fs'
import { join } from 'node:path'
import { fakeClaude } from './harness/perch.ts'
import { checkScreen, expect, ok, test } from './harness/index.ts'

test('a conversation from a terminal is found, read, continued, forked and handed back', async ({
  page,
  startPerch,
}) => {
  const perch = await startPerch({ env: fakeClaude() })
  const [cwd, folder] = [join(perch.home, 'shop'), join(perch.home, '.claude', 'projects', 'shop')]
  for (const dir of [cwd, folder]) fs.mkdirSync(dir, { recursive: true })
  const said = ['Why is checkout slow?', 'The café menu is fetched once for each item in the basket.']
  for (let i = 1; i < 100; i++) said.push(`Try idea ${i}`, `Idea ${i} saves a little.`)
  const lines = said.map((text, i) => {
    const [type, timestamp] = [i % 2 ? 'assistant' : 'user', new Date(Date.now() - (900 - i) * 1000)]
    const message = { content: [{ type: 'text', text }] }
    return JSON.stringify({ type, uuid: `u${i}`, parentUuid: i ? `u${i - 1}` : null, cwd, timestamp, message }) + '\n'
  })
  fs.writeFileSync(join(folder, 'desk.jsonl'), lines.join(''))

  await perch.open(page, '/app/recent')
  await expect(page.getByRole('link', { name: /Why is checkout slow/ })).toBeVisible()
  await checkScreen(page, 'recent')

  await page.getByRole('link', { name: 'Search' }).last().click()
  await page.getByRole('searchbox').fill('CAFE menu')
  await expect(page.locator('mark')).toHaveText('café')
  await checkScreen(page, 'search')
  await page.locator('mark').click()
  await expect(page.getByText('The café menu is fetched')).toBeInViewport()
  await page.getByRole('button', { name: 'Jump to the latest' }).click()
  await expect(page.getByText('Idea 99 saves')).toBeInViewport()
  await checkScreen(page, 'reader')

  const reader = page.url()
  await page.getByRole('button', { name: 'Fork from here' }).last().dblclick()
  await expect(page.getByRole('heading', { name: /^Fork of/ })).toBeVisible()
  await page.goto(reader)
  expect((await ok(perch.api.GET('/api/v1/sessions'))).sessions).toHaveLength(1)

  await page.getByRole('button', { name: 'Continue here' }).click()
  await page.getByRole('button', { name: 'Session details' }).click()
  await page.getByRole('button', { name: /Continue in terminal/ }).click()
  await expect(page.getByRole('dialog')).toContainText('--resume desk')
  await page.getByText('--resume desk').scrollIntoViewIfNeeded()
  await checkScreen(page, 'handoff')
  await page.keyboard.press('Escape')
  await expect(page).not.toHaveURL(/details=/)

  // At the desk, the last turn is rewound and another takes its place.
  const instead = {
    type: 'user',
    uuid: 'v',
    parentUuid: 'u197',
    cwd,
    timestamp: new Date(),
    message: { content: 'Cache it' },
  }
  fs.appendFileSync(join(folder, 'desk.jsonl'), JSON.stringify(instead) + '\n')
  await page.reload()
  await expect(page.getByText('Cache it', { exact: true })).toBeInViewport()
  await expect(page.getByText('Rewound in a terminal')).toBeVisible()
  await expect(page.locator('.rewound')).toHaveText([/Rewound\s*Prompt: Try idea 99/, /Idea 99 saves/, /./])
  await expect(page.locator('.rewound').getByRole('button', { name: 'Fork from here' })).toHaveCount(0)
  await checkScreen(page, 'rewound')

  await page.getByRole('button', { name: 'Fork from here' }).last().click()
  await expect(page.getByRole('heading', { name: 'Fork of Why is checkout slow?' })).toBeVisible()
  await expect(page.getByText('Idea 98 saves')).toBeVisible()
  await expect(page.getByText('Idea 99 saves')).toHaveCount(0)
})
