import { checkScreen, expect, fakeClaude, ok, test } from './harness/index.ts'

test('a loop is started from a chat, waits for an ask, and ends at its limit', async ({ page, fake }) => {
  const session = await fake.session({ title: 'Fix the tests' })
  await fake.open(page, `${session.path}?details=1`)
  await page.getByRole('link', { name: /^Start a loop/ }).click()
  await page.getByLabel('Task').fill('say Fixed one.; ask make test;')
  await page.getByLabel('Turns').fill('2')
  await checkScreen(page, 'loop-form')
  // Where Contained is available, a loop would by default run in a session that never asks.
  const { agents } = await ok(fake.api.GET('/api/v1/agents'))
  if (!agents[0]!.uncontained) await page.getByRole('switch', { name: 'Contained, in a session of its own' }).click()
  await page.getByRole('button', { name: 'Start the loop' }).click()
  const bar = page.getByRole('region', { name: 'Loop' })
  await expect(bar).toContainText(/Loop needs you.*Turn 1 of 2/s)
  await checkScreen(page, 'loop-bar')
  const allow = async () => {
    const { asks } = await fake.until(session.id, ({ asks }) => !!asks?.length)
    const params = { path: { id: session.id, ask: asks![0]!.id } }
    await ok(fake.api.POST('/api/v1/sessions/{id}/asks/{ask}', { params, body: { allow: true } }))
  }
  await allow()
  await expect(bar).toContainText('Turn 2 of 2')
  await allow()
  await expect(page.getByText('The loop ended after 2 turns and $0.02. It reached its turn limit.')).toBeVisible()
  await expect(bar).toBeHidden()
})

test('schedules are added, run, edited, paused and removed', async ({ page, fake }) => {
  const session = await fake.session({ title: 'Shop' })
  const body = { prompt: 'say The changelog is current.', at: new Date().toISOString(), dir: fake.project('notes') }
  await ok(fake.api.POST('/api/v1/schedules', { body }))
  await fake.open(page, '/app/m/local/schedule')
  await expect(page.getByLabel('Mode')).toBeVisible()
  await checkScreen(page, 'schedule-new')
  await fake.open(page, `${session.path}/schedule`)
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Fix one flaky test')
  await page.getByText('Repeating').click()
  await page.getByLabel('Repeat', { exact: true }).selectOption('Weekdays')
  await page.getByLabel('Time zone').selectOption('Europe/Berlin')
  await page.getByRole('switch', { name: 'Run it as a loop' }).click()
  await page.getByRole('button', { name: 'Add the schedule' }).click()
  await expect(page.getByText('Weekdays at 03:00, Europe/Berlin · in Shop · up to 10 turns')).toBeVisible()
  await expect(page.getByRole('link', { name: /^Completed/ })).toBeVisible()
  await checkScreen(page, 'schedule-list')
  const choose = async (name: string) => {
    await page.getByRole('button', { name: 'Actions for this schedule' }).first().click()
    await page.getByRole('menuitem', { name }).click()
  }
  await choose('Edit')
  await expect(page.getByRole('textbox', { name: 'Prompt' })).toHaveValue('Fix one flaky test')
  await page.getByLabel('Time of day').fill('04:30')
  await page.getByLabel('Turns').fill('4')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByText('Weekdays at 04:30, Europe/Berlin · in Shop · up to 4 turns')).toBeVisible()
  await choose('Pause')
  await expect(page.getByText('Paused.')).toBeVisible()
  await choose('Remove')
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByText('Fix one flaky test')).toBeHidden()
  await page.getByRole('link', { name: /^Completed/ }).click()
  await expect(page.getByText('The changelog is current.', { exact: true })).toBeVisible()
})

test('a finished schedule runs again once it is edited, in fields that fit large text', async ({ page, fake }) => {
  const body = { prompt: 'say Checked.', at: new Date().toISOString(), dir: fake.project() }
  const { id } = await ok(fake.api.POST('/api/v1/schedules', { body }))
  const schedule = async () => (await ok(fake.api.GET('/api/v1/schedules'))).schedules.find((one) => one.id === id)!
  await expect.poll(schedule).toMatchObject({ state: 'done', runs: [{ outcome: 'completed' }] })
  await fake.open(page, `/app/m/local/schedules/${id}`)
  await page.getByRole('textbox', { name: 'Prompt' }).fill('say Checked again.')

  await page.evaluate(() => (document.documentElement.style.fontSize = '24px'))
  await page.getByRole('switch', { name: 'Run it as a loop' }).click()
  await page.getByLabel('Date and time').scrollIntoViewIfNeeded()
  await checkScreen(page, 'schedule-large')
  const cut = await page
    .locator('form :is(input, select, button, [role=group])')
    .evaluateAll((all) =>
      all
        .filter((part) => part.scrollWidth > part.clientWidth + 1 || part.getBoundingClientRect().right > innerWidth)
        .map((part) => part.outerHTML),
    )
  expect(cut).toEqual([])
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByText(/^Next: /)).toBeVisible()
  expect(Date.parse((await schedule()).next_at!)).toBeGreaterThan(Date.now())
  await ok(fake.api.DELETE('/api/v1/schedules/{id}', { params: { path: { id } } }))
})

test('the guard is switched on, steps in, and is resumed', async ({ page, startPerch }) => {
  const perch = await startPerch({ env: { ...fakeClaude(), HOST_SYS: '.' } })
  await perch.open(page, '/app/settings')
  await page.getByRole('link', { name: /^Sleep and heat/ }).click()
  await page.getByRole('switch', { name: 'Thermal guard' }).click()
  await expect(page.getByText('This machine has no temperature sensor')).toBeVisible()
  await page.getByText('Always', { exact: true }).click()
  await expect(page.getByText('The machine cannot be kept awake')).toBeVisible()
  await checkScreen(page, 'host')
  await ok(perch.api.PATCH('/api/v1/host', { body: { max_awake_seconds: 1 } }))
  await perch.open(page)
  await expect(page.getByText('reached its cap on time awake')).toBeVisible({ timeout: 30_000 })
  await ok(perch.api.PATCH('/api/v1/host', { body: { max_awake_seconds: 0 } }))
  await page.getByRole('button', { name: /^Resume/ }).click()
  await expect(page.getByText('reached its cap on time awake')).toBeHidden()
})
