<!-- @component Leads from a session whose agent is signed out to signing in, and afterwards back to its work. -->
<script lang="ts">
  import type { Slots } from '$lib/features/feature'
  import { router } from '$lib/router.svelte'
  import NextStep from '$lib/ui/NextStep.svelte'
  import { choicesOf, DEFAULT } from './accounts'
  import { checkLogins, signInPath } from './logins'

  const { machine, session, pause, steps }: Slots['trouble'] = $props()
  const own = $derived(
    choicesOf(machine, session.spec.agent).find(({ name }) => name === (session.spec.account ?? DEFAULT)),
  )
  const signIn = {
    label: 'Sign in',
    run: () => router.go(signInPath(machine, session.spec.agent, session.spec.account ?? DEFAULT)),
  }
  const ways = $derived(own?.signed_in ? [...steps, signIn] : [signIn, ...steps])

  $effect(() => checkLogins(machine, { now: true }))
</script>

<NextStep problem={pause} steps={ways} urgent />
